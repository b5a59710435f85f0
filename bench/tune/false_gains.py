#!/usr/bin/env python3
"""Tunes steady.c, which no flag can speed up, 20 times, and counts the gains that are claimed.

Every other run is by the wall clock. It also shows how the budget is kept, and what goes on the
tuner's own work. Exits with 1 if more than one gain is claimed.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import ROOT

SOURCE = shlex.quote(str(ROOT / "bench/tune/steady.c"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--budget", type=float, default=6, metavar="SECONDS")
    parser.add_argument("--runs", type=int, default=20)
    options = parser.parse_args()
    claims = 0
    print("seed,clock,binaries,claimed,seconds,own_seconds,peak_mb")
    for seed in range(options.runs):
        command = [str(options.perfcast.resolve()), "tune", "--run", "./steady", "--journal", "j"]
        command += ["--build", f"gcc {{flags}} {SOURCE} -o steady", "--format", "json"]
        command += ["--budget", str(options.budget), "--seed", str(seed)]
        command += ["--wall-clock"] if seed % 2 else []
        with tempfile.TemporaryDirectory() as folder:
            start = time.monotonic()
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            seconds = time.monotonic() - start
        if done.returncode:
            sys.exit(done.stderr)
        result = json.loads(done.stdout)
        claims += result["is_gain"]
        cells = [seed, result["clock"], result["binaries"], result["is_gain"], f"{seconds:.2f}"]
        print(*cells, result["seconds"]["own"], result["peak_mb"], sep=",", flush=True)
    print(f"{claims} gains claimed in {options.runs} runs", file=sys.stderr)
    sys.exit(claims > 1)


if __name__ == "__main__":
    main()
