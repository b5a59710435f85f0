#!/usr/bin/env python3
"""Adapts the forecast to projects of the corpus, as a user would, and prints the gain for each.

It reads the -O2 builds and runs that `perfcast collect --force NAME` leaves in its work folder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def adapt(perfcast: str, folder: Path) -> str:
    runs = sorted(folder.glob("steps/measure-O2-*.json"))
    if not runs:
        sys.exit(f"{folder} has no measurements; run `perfcast collect --force {folder.name}`")
    command = [perfcast, "train", *(f"--from={run}" for run in runs), "--format", "json"]
    command += ["--source", str(folder / "O2"), "-p", str(folder / "O2.commands.json")]
    with tempfile.TemporaryDirectory() as scratch:
        start = time.monotonic()
        gain = json.loads(subprocess.check_output([*command, "-o", f"{scratch}/adapted.model"]))
    errors = " | ".join(f"{gain[key]:.3f}" for key in ("before", "after", "median"))
    kept = "yes" if gain["model"] else "no"
    seconds = time.monotonic() - start
    return f"| {folder.name} | {gain['functions']} | {errors} | {kept} | {seconds:.0f} s |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--perfcast", default="build/perfcast")
    parser.add_argument("--work", type=Path, default=CACHE / "perfcast")
    options = parser.parse_args()
    print("| Project | Functions | Before | After | Its median | Kept | Time |")
    print("|---|--:|--:|--:|--:|---|--:|")
    for name in options.projects:
        print(adapt(options.perfcast, options.work / "programs" / name), flush=True)


if __name__ == "__main__":
    main()
