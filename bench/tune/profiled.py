#!/usr/bin/env python3
"""Times `perfcast flags --profile` beside the best fixed set and each program's own best set.

It takes a user's steps: a build with -g, one saved run, and the advice. Every build is then timed
on the run's input and on a second one. A program's best set is GCC's fastest safe one in the sweep.
Run `perfcast collect --until build` for the programs first, and nothing else meanwhile.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from programs import (
    ROOT,
    Bench,
    Program,
    Results,
    gain,
    open_program,
    read_recipe,
    save_results,
    time_rounds,
)

# The profile's form was chosen on cjson, hyphen, jansson, lhasa, libyaml, par, tinyscheme, ucpp, xa
# and yajl. These others have a second workload of the same kind, which follows each name.
HELD_OUT = {
    "bsdiff": "text",
    "dash": "numbers",
    "discount": "tables",
    "indent": "kr",
    "json-c": "trees",
    "libavl": "rank",
    "libglu": "islands",
    "libhat-trie": "prune",
    "libimagequant": "flat",
    "openctm": "rounded",
    "picosat": "colours",
    "pmars": "melee",
    "quicktree": "average",
    "rzip": "genome",
    "trf": "satellites",
    "ucl": "markup",
}
FIXED, ROUNDS, RESAMPLES = "-O3 -flto", 8, 2000
COLUMNS = ["control", "fixed", "best", "gcc", "clang"]


def best_set(name: str) -> str:
    lines = (ROOT / f"data/timings/advisor/{name}.jsonl").read_text().splitlines()
    head, sweep = (json.loads(line) for line in lines)
    cycles = {}
    for flags, index in zip(head["sets"], sweep["binary_of_set"], strict=True):
        runs = sweep["binaries"][index]
        if runs["state"] == "timed" and flags.startswith("-") and "native" not in flags:
            pairs = zip(runs["us"], runs["mhz"], strict=True)
            cycles[flags] = statistics.median(time * rate for time, rate in pairs)
    return str(min(cycles, key=cycles.__getitem__))


def advise(program: Program, collected: Path, clang: str) -> dict[str, tuple[str, str]]:
    """The flags and the compiler, for GCC and for Clang."""
    perfcast, folder = program.bench.perfcast, program.folder
    commands = (collected / "O2.commands.json").read_text()
    (folder / "commands.json").write_text(commands.replace(f"{collected}/O2", f"{folder}/build"))
    (folder / ".perfcast").mkdir(exist_ok=True)
    program.build("-O2 -g", "build")
    measure = f"{perfcast} measure --backend simulated --save -- {program.workloads[0]}"
    subprocess.run(measure, shell=True, cwd=folder, check=True, capture_output=True)
    advice = {}
    for name, compiler, profile in ("gcc", "gcc", "run.afdo"), ("clang", clang, "run.prof"):
        command = [str(perfcast), "flags", "-p", "commands.json", "--cc", compiler]
        done = subprocess.run(
            [*command, "--profile", profile], cwd=folder, capture_output=True, text=True
        )
        advice[name] = (done.stdout.strip(), compiler) if done.returncode == 0 else ("-O2", "gcc")
    return advice


def score(program: Program, collected: Path, clang: str) -> dict[str, Any]:
    """A build that fails or gives another output counts as -O2."""
    sets = {"-O2": ("-O2", "gcc"), "fixed": (FIXED, "gcc"), "best": (best_set(program.name), "gcc")}
    sets |= advise(program, collected, clang)
    trees = {own: f"tree{i}" for i, own in enumerate(dict.fromkeys(sets.values()))}
    with ThreadPoolExecutor(2) as pool:
        built = list(pool.map(lambda own: program.build(own[0], trees[own], own[1]), trees))
    expected = program.output("tree0")
    for own, is_built in zip(trees, built, strict=True):
        if not is_built or program.output(trees[own]) != expected:
            trees[own] = "tree0"
    chosen = {name: trees[own] for name, own in sets.items()} | {"control": "tree0"}
    result: dict[str, Any] = {
        "profiled": [n for n in ("gcc", "clang") if "profile" in sets[n][0] and chosen[n] != "tree0"]
    }
    inputs = {"cycles": program.workloads, "second_cycles": [program.second or ""]}
    for timing, workloads in inputs.items():
        if workloads[0]:
            own_program = replace(program, workloads=workloads)
            result[timing] = time_rounds({n: (own_program, t) for n, t in chosen.items()}, ROUNDS)
    return result


def describe(gains: list[float]) -> str:
    chance = random.Random(1)
    means = sorted(statistics.mean(chance.choices(gains, k=len(gains))) for _ in range(RESAMPLES))
    low, high = (math.expm1(means[int(part * RESAMPLES)]) for part in (0.025, 0.975))
    return f"{math.expm1(statistics.mean(gains)):+.1%} ({low:+.1%} to {high:+.1%})"


def print_table(results: Results, timing: str) -> None:
    timed = [result[timing] for result in results.values() if timing in result]
    print(f"\n| {timing} of {len(timed)} | Over -O2 | Over the fixed set | Over 3% slower |")
    print("|---|--:|--:|--:|")
    for name in COLUMNS:
        gains = [gain(cycles, name, "-O2") for cycles in timed]
        ahead = [gain(cycles, name, "fixed") for cycles in timed]
        slowed = sum(each < -math.log(1.03) for each in gains)
        print(f"| {name} | {describe(gains)} | {describe(ahead)} | {slowed} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--clang", default="clang")
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--work", type=Path, default=ROOT / "build/tune-bench")
    parser.add_argument("--collected", type=Path, default=Path.home() / ".cache/perfcast")
    options = parser.parse_args()
    bench = Bench(options.perfcast.resolve(), options.work.resolve())
    results: Results = json.loads(options.results.read_text()) if options.results.exists() else {}
    for name, second in HELD_OUT.items():
        if name not in results:
            recipe = read_recipe(ROOT / f"corpus/packages/{name}.recipe")
            program = open_program(bench, ROOT / "corpus", name)
            program = replace(program, second=recipe.get(f"workload {second}"))
            results[name] = score(program, options.collected / "programs" / name, options.clang)
            save_results(options.results, results)
    for timing in "cycles", "second_cycles":
        print_table(results, timing)


if __name__ == "__main__":
    main()
