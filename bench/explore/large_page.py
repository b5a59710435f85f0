#!/usr/bin/env python3
"""Times the page of a run with 20,000 functions and 200,000 stacks, in headless Chromium.

The program is generated: each function calls a few of the next level. A time is the least of three,
from starting the browser to a screenshot, and stands beside that of a blank page.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "clock"))

from workloads import options

LEVELS = [3000, 5500, 6500, 6500]
CALLEES = [4, 4, 3, 0]
VIEWS = ["view=summary", "view=functions", "view=lines", "view=flame", "function=f1_1"]


def generate() -> str:
    draw = random.Random(1)
    lines = ["volatile unsigned sink;"]
    for level, (count, below) in reversed(list(enumerate(pairwise([*LEVELS, 0])))):
        for number in range(count):
            lines += [f"__attribute__((noipa)) void f{level}_{number}(void)", "{"]
            lines += ["    for (int i = 0; i < 4; i++)", f"        sink = sink * {number} + i;"]
            for _ in range(CALLEES[level]):
                lines += [f"    f{level + 1}_{draw.randrange(below)}();"]
            lines += ["    sink++;", "}"]
    lines += ["int main(void)", "{", *(f"    f0_{number}();" for number in range(LEVELS[0]))]
    return "\n".join([*lines, "}\n"])


def least_time(*words: str | Path) -> float:
    def once() -> float:
        start = time.monotonic()
        subprocess.run(words, capture_output=True, check=True)
        return time.monotonic() - start

    return min(once() for _ in range(3))


def time_page(folder: Path, address: str) -> float:
    words = ["chromium", "--headless", "--disable-gpu", "--disable-background-networking"]
    words += ["--no-sandbox"] if os.geteuid() == 0 else []
    words += [f"--user-data-dir={folder}/profile", f"--screenshot={folder}/shot.png"]
    return least_time(*words, "--window-size=1280,720", address)


def main() -> None:
    perfcast = options(__doc__).parse_args().perfcast
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, program, run, page = (folder / each for each in ("a.c", "a", "a.json", "a.html"))
        source.write_text(generate())
        subprocess.run(["cc", "-O1", "-g", source, "-o", program], check=True)
        subprocess.run([perfcast, "measure", "--full", "-o", run, "--", program], check=True)
        result = json.loads(run.read_text())
        print(
            len(result["functions"]),
            "functions,",
            len(result["calls"]["stacks"]["parent"]),
            "stacks",
        )
        showing = least_time(perfcast, "show", run)
        writing = least_time(perfcast, "show", run, "-o", page)
        print(f"{showing:.2f} s to show {run.stat().st_size >> 20} MB as a table")
        print(f"{writing:.2f} s to write a page of {page.stat().st_size >> 20} MB")
        print(f"{time_page(folder, 'about:blank'):.2f} s for a blank page")
        for view in VIEWS:
            print(f"{time_page(folder, f'{page.as_uri()}#{view}'):.2f} s for {view}", flush=True)


if __name__ == "__main__":
    main()
