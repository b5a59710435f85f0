#!/usr/bin/env python3
"""Times random sets of the tuner's options on the development programs, for priors.py.

These programs come from the corpus, and none is in the benchmark. Each pass adds a few sets to each
program, and a stopped run goes on. Run it with nothing else running.
"""

import argparse
import json
import math
import random
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from programs import ROOT, Bench, Program, list_options, open_program

APPLICATIONS = "bc cjson giflib jbigkit kissfft libdivsufsort poa qrencode tinyscheme yajl".split()
OWN = """block_mixer casino circuit clipping colony csv_fields digests directory emulator filters
    forest formulas grading handlers hands iterations maze merging moments numerals orbits particles
    photo_turn pixels polynomials prefix_codes queens scanner spelling spreadsheet stack_machine
    terrain tiles varints""".split()
TSVC = "s111 s1115 s119 s126 s212 s2233 s235 s243 s256 s275 s311 s322 s341 s4113".split()
NAMES = [f"kernels/{name}" for name in OWN] + [f"tsvc/{name}" for name in TSVC] + APPLICATIONS
SETS_A_PASS, RUNS = 16, 2
RATE = 0.1  # at which an option leaves its default
COMMON = {"-funroll-loops": 0.4, "-flto": 0.3}  # more often, since others depend on them


def draw(options: list[dict[str, Any]], chance: random.Random) -> list[str]:
    chosen: list[str] = []
    for option in options:
        is_open = any(flag.startswith(option["with"] or "") for flag in chosen or ["-O3"])
        is_open = "-O2" not in chosen if option["with"] == "-O3" else is_open
        if is_open and chance.random() < COMMON.get(option["choices"][0], RATE):
            chosen.append(chance.choice(option["choices"]))
    return chosen


def run_pass(program: Program, options: list[dict[str, Any]], number: int) -> list[dict[str, Any]]:
    """Each set's gain is the logarithm of its speed-up over -O3."""
    chance = random.Random(f"{program.name} {number}")
    sets = [[], *(draw(options, chance) for _ in range(SETS_A_PASS))]
    trees = [f"tree{i}" for i in range(len(sets))]
    with ThreadPoolExecutor(2) as pool:
        built = list(pool.map(program.build, [" ".join(["-O3", *s]) for s in sets], trees))
    expected = program.output(trees[0])
    good = [i for i in range(1, len(sets)) if built[i] and program.output(trees[i]) == expected]
    times: dict[int, list[float]] = {i: [] for i in [0, *good]}
    for _ in range(RUNS):
        for i in [0, *good, 0]:
            times[i].append(math.log(program.cycles(trees[i])))
    base = statistics.median(times[0])
    return [
        {"flags": sets[i], "gains": [round(base - time, 4) for time in times.get(i, [])]}
        for i in range(1, len(sets))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file of JSON lines, which grows")
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--work", type=Path, default=ROOT / "build/tune-bench")
    parser.add_argument("--passes", type=int, default=4)
    arguments = parser.parse_args()
    bench = Bench(arguments.perfcast.resolve(), arguments.work.resolve())
    options = list_options(bench)
    arguments.results.touch()
    lines = [json.loads(line) for line in arguments.results.read_text().splitlines()]
    done = {(line["program"], line["pass"]) for line in lines}
    for number in range(arguments.passes):
        for name in NAMES:
            if (name, number) not in done:
                sets = run_pass(open_program(bench, ROOT / "corpus", name), options, number)
                with arguments.results.open("a") as file:
                    print(json.dumps({"program": name, "pass": number, "sets": sets}), file=file)


if __name__ == "__main__":
    main()
