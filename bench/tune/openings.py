#!/usr/bin/env python3
"""Chooses the sets that the tuner tries first on an application, for src/tune/search/guesses.c.

Every program is timed under the same sets. The order is greedy: each next set is the one that most
raises the mean of the best so far. No program is in either list of compare.py. A stopped run goes
on. Run it with nothing else running.
"""

import argparse
import json
import math
import random
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import ROOT, Bench, Program, open_program, time_rounds

NAMES = """admesh bc bsdiff buddy cjson clzip cmph giflib iprange jbigkit kissfft libavl
    libdivsufsort libexttextcat libglu poa quicktree rzip tinyscheme tre yajl""".split()
ADVISED = [
    "-O3 -flto",
    "-O3 -funroll-loops -flto -falign-loops=64 -finline-limit=300",
    "-O3 -funroll-loops -falign-loops=64 -fvect-cost-model=unlimited",
    "-O2 -funroll-loops -falign-loops=64",
    "-O3 -falign-loops=64",
    "-O3 -funroll-loops",
]
# The chance that a drawn set takes one of an option's choices.
OPTIONS = [
    (0.35, ["-O2"]),
    (0.35, ["-funroll-loops", "-funroll-all-loops"]),
    (0.8, ["-flto"]),
    (0.5, ["-falign-loops=32", "-falign-loops=64", "-falign-loops=1"]),
    (0.3, ["-falign-functions=64", "-falign-functions=32"]),
    (0.25, ["-falign-jumps=32"]),
    (0.55, ["-finline-limit=300", "-finline-limit=1000"]),
    (0.4, ["-fno-tree-vectorize", "-fvect-cost-model=very-cheap", "-fno-tree-slp-vectorize"]),
    (0.25, ["-fschedule-insns -fsched-pressure"]),
    (0.25, ["-ftracer"]),
    (0.2, ["-fipa-pta"]),
    (0.25, ["-ftree-loop-if-convert"]),
    (0.2, ["-fno-crossjumping"]),
    (0.2, ["-fno-if-conversion", "--param=max-rtl-if-conversion-unpredictable-cost=120"]),
    (0.15, ["-fno-jump-tables"]),
    (0.2, ["-fno-tree-coalesce-vars"]),
    (0.25, ["--param=inline-unit-growth=200"]),
    (0.25, ["--param=inline-min-speedup=3"]),
    (0.2, ["--param=max-goto-duplication-insns=32"]),
    (0.2, ["-minline-all-stringops"]),
]
DRAWN, ROUNDS, OPENINGS = 20, 3, 6

Gains = dict[str, list[float]]  # by set: the logarithm of its speed-up over -O3, in each round


def draw(chance: random.Random) -> str:
    flags = [chance.choice(choices) for rate, choices in OPTIONS if chance.random() < rate]
    return " ".join(flags if "-O2" in flags else ["-O3", *flags])


def time_sets(program: Program, sets: list[str]) -> Gains:
    trees = {flags: f"tree{i}" for i, flags in enumerate(["-O3", *sets])}
    with ThreadPoolExecutor(2) as pool:
        built = dict(zip(trees, pool.map(program.build, trees, trees.values()), strict=True))
    expected = program.output(trees["-O3"])
    good = [flags for flags in trees if built[flags] and program.output(trees[flags]) == expected]
    cycles = time_rounds({flags: (program, trees[flags]) for flags in good}, ROUNDS)
    base = statistics.median(cycles.pop("-O3"))
    return {
        flags: [round(math.log(base / each), 4) for each in cycles[flags]] for flags in good[1:]
    }


def best_of(gains: Gains, sets: list[str]) -> float:
    """Each round in turn chooses the winner, which the other rounds score."""
    runs = [[0.0] * ROUNDS, *(gains[flags] for flags in sets if flags in gains)]
    winners = [max(runs, key=lambda own, i=i: own[i]) for i in range(ROUNDS)]  # type: ignore[misc]
    return statistics.mean(statistics.mean(own[:i] + own[i + 1 :]) for i, own in enumerate(winners))


def choose(programs: list[Gains], sets: list[str]) -> list[str]:
    chosen: list[str] = []
    for _ in range(OPENINGS):
        left = [flags for flags in sets if flags not in chosen]
        chosen.append(max(left, key=lambda new: sum(best_of(g, [*chosen, new]) for g in programs)))
    return chosen


def print_order(programs: list[Gains], sets: list[str]) -> None:
    left_out = [choose(programs[:i] + programs[i + 1 :], sets) for i in range(len(programs))]
    print("| Sets | The advisor's | Chosen on the other programs | Next set |\n|--:|--:|--:|---|")
    for count, flags in enumerate(choose(programs, sets), 1):
        gains = [
            statistics.mean(map(best_of, programs, [order[:count] for order in orders]))
            for orders in ([ADVISED] * len(programs), left_out)
        ]
        print(f"| {count} |", *(f"{math.expm1(gain):+.1%} |" for gain in gains), f"`{flags}` |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file of JSON lines, which grows")
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--work", type=Path, default=ROOT / "build/tune-bench")
    arguments = parser.parse_args()
    bench = Bench(arguments.perfcast.resolve(), arguments.work.resolve())
    chance = random.Random("openings")
    sets = [*ADVISED, *(draw(chance) for _ in range(DRAWN))]
    arguments.results.touch()
    lines = map(json.loads, arguments.results.read_text().splitlines())
    programs = {line["program"]: line["gains"] for line in lines}
    for name in (name for name in NAMES if name not in programs):
        programs[name] = time_sets(open_program(bench, ROOT / "corpus", name), sets)
        with arguments.results.open("a") as file:
            line = {"format": 1, "program": name, "gains": programs[name]}
            print(json.dumps(line), file=file)
    print_order(list(programs.values()), sets)


if __name__ == "__main__":
    main()
