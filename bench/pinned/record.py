#!/usr/bin/env python3
"""Records the JSON of predict, explain, diff, flags and measure on real programs and on our own.

Record before and after a change that should alter no result, on one machine and with one work
folder, and give both folders to changes.py. The first run downloads and builds ten programs.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from cases import ROOT, Case, list_cases, make_inputs

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TIMES = {"analysis_seconds", "system_time"}  # these are read from a clock


def copy_program(perfcast: Path, home: Path) -> None:
    """The tracer's path is in a traced program's environment, whose length moves the stack."""
    shutil.copy(perfcast, home / "perfcast")
    shutil.copytree(perfcast.parent / "lib/perfcast", home / "lib/perfcast")


def without_times(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in TIMES}


def run_case(case: Case, home: Path, work: Path) -> str:
    result = home / "result.json"
    command = [str(home / "perfcast"), case.arguments[0], "--format", "json", "-o", str(result)]
    done = subprocess.run(
        [*command, *case.arguments[1:]],
        cwd=work,
        env={"PATH": "/usr/bin:/bin", "HOME": str(home), "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{case.name} ended with status {done.returncode}:\n{done.stderr}")
    text = result.read_text().replace(str(home), "HOME")
    result.unlink()
    return json.dumps(json.loads(text, object_hook=without_times), indent=1) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="its earlier results are deleted")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="such as explain")
    parser.add_argument("--quick", action="store_true", help="a few cases of each command")
    parser.add_argument("--verbose", action="store_true", help="show each case and its time")
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--work", type=Path, default=CACHE / "perfcast-pinned", help="for inputs")
    options = parser.parse_args()
    perfcast, work = options.perfcast.resolve(), options.work.resolve()
    if not (work / "ready").exists():
        make_inputs(perfcast, work)
        (work / "ready").touch()
    cases = list_cases(work)
    options.folder.mkdir(parents=True, exist_ok=True)
    for case in cases:
        (options.folder / f"{case.name}.json").unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        copy_program(perfcast, Path(home))
        for case in cases:
            if case.name.startswith(tuple(options.only)) and (case.is_quick or not options.quick):
                start = time.monotonic()
                (options.folder / f"{case.name}.json").write_text(run_case(case, Path(home), work))
                if options.verbose:
                    print(f"{time.monotonic() - start:5.1f} s  {case.name}", flush=True)


if __name__ == "__main__":
    main()
