#!/usr/bin/env python3
"""Two checks on the files of the projects that `perfcast collect` has built.

`speed` times `explain` on each file of about 2,000 lines, beside a plain compile of it. Run that
with nothing else running. `same-work` has `diff` compare each file with itself, less three
optimizations that mostly move code about, and lists the verdicts, which should be few.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from projects import Project, add_project_options, list_projects

LINES, RUNS = range(1500, 2501), 3
PRAGMA = b'#pragma GCC optimize("no-tree-pre,no-thread-jumps,no-reorder-blocks")\n#line 1\n'

Files = Iterator[tuple[Path, Path]]  # each with its compilation database


def list_files(projects: list[Project]) -> Files:
    for database in (project.commands() for project in projects):
        entries = json.loads(database.read_text())
        paths = {Path(entry["directory"], entry["file"]).resolve() for entry in entries}
        yield from ((path, database) for path in sorted(paths) if path.exists())


def run_timed(command: list[str]) -> tuple[float, float]:
    """Seconds, and the MB of the largest process."""
    start = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{shlex.join(command)} failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def speed(perfcast: str, files: Files) -> None:
    beyond, sizes = [], []
    for path, database in files:
        if path.read_bytes().count(b"\n") not in LINES:
            continue
        explain = [perfcast, "explain", str(path), "-p", str(database)]
        shown = subprocess.run([*explain, "--verbose"], capture_output=True, text=True).stderr
        for own in re.findall(r"^(.*) -fno-var-tracking ", shown, re.MULTILINE):
            plain = [*shlex.split(own), "-w", "-c", str(path), "-o", os.devnull]
            runs = [(run_timed(explain), run_timed(plain)) for _ in range(RUNS)]
            beyond.append(statistics.median(ours[0] - theirs[0] for ours, theirs in runs))
            sizes.append(max(ours[1] for ours, _ in runs))
            print(
                f"{path.name}: {beyond[-1]:.2f} s beyond {runs[0][1][0]:.2f} s, {sizes[-1]:.0f} MB"
            )
    times = f"median {statistics.median(beyond):.2f} s, most {max(beyond):.2f} s"
    print(f"{len(beyond)} files: {times}; {max(sizes):.0f} MB")


def same_work(perfcast: str, files: Files) -> None:
    verdicts: Counter[str] = Counter()
    for path, database in files:
        with tempfile.NamedTemporaryFile(suffix=".c") as old:
            Path(old.name).write_bytes(PRAGMA + path.read_bytes())
            command = [perfcast, "diff", old.name, str(path), "-p", str(database)]
            done = subprocess.run([*command, "--format", "json"], capture_output=True, text=True)
        if done.returncode:
            print(f"{path.name}: {done.stderr.strip()}")
            continue
        for function in json.loads(done.stdout)["functions"]:
            verdicts[function["verdict"]] += 1
            if function["verdict"] in ("faster", "slower"):
                print(f"{path.name}: {function['name']} {function['speedup']:.2f}x")
    print(dict(verdicts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["speed", "same-work"])
    add_project_options(parser)
    options = parser.parse_args()
    files = list_files(list_projects(options))
    (speed if options.check == "speed" else same_work)(options.perfcast, files)


if __name__ == "__main__":
    main()
