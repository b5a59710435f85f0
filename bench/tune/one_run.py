#!/usr/bin/env python3
"""Times what one run can tell, beside the best fixed set and each program's own best set.

That is the choice of `tune --simulate`, and Clang with and without `flags --profile`. Every build
is timed on the run's input and on a second one. A program's best set is GCC's fastest safe one in
the sweep. Run `perfcast collect --until build` for the programs first, and nothing else meanwhile.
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

# Both methods were developed on other programs. Each name is followed by its second workload.
HELD_OUT = {
    "bc": "ledger",
    "byacc": "commands",
    "clearcut": "relaxed",
    "clzip": "best",
    "cmph": "graph",
    "iprange": "reduce",
    "libdatrie": "insert",
    "mawk": "heap",
    "poa": "domains",
    "potrace": "postscript",
    "qrencode": "mixed",
    "tre": "backtrack",
}
FIXED, ROUNDS, RESAMPLES = "-O3 -flto", 8, 2000
COLUMNS = ["control", "fixed", "best", "simulated", "clang", "profile"]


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


def simulate(program: Program) -> str:
    command = [str(program.bench.perfcast), "tune", "--cc", "gcc", "--simulate", "host", "--fresh"]
    command += [
        "--build",
        "sh ../build.sh '{flags}' build {cc}",
        "--journal",
        "../journal-simulated",
    ]
    command += [word for workload in program.workloads for word in ("--run", workload)]
    done = subprocess.run(command, cwd=program.folder, stdout=subprocess.PIPE, text=True)
    return done.stdout.strip() or "-O2"


def advise(program: Program, collected: Path, clang: str) -> tuple[str, str]:
    """A user's steps: a build with -g, one saved run, and the advice."""
    perfcast, folder = str(program.bench.perfcast), program.folder
    commands = (collected / "O2.commands.json").read_text()
    (folder / "commands.json").write_text(commands.replace(f"{collected}/O2", f"{folder}/build"))
    (folder / ".perfcast").mkdir(exist_ok=True)
    program.build("-O2 -g", "build")
    measure = [perfcast, "measure", "--backend", "simulated", "--save", "--", "sh", "-c"]
    subprocess.run([*measure, ";".join(program.workloads)], cwd=folder, capture_output=True)
    command = [perfcast, "flags", "-p", "commands.json", "--cc", clang, "--profile", "run.prof"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    return (done.stdout.strip(), clang) if done.returncode == 0 else ("-O2", "gcc")


def score(program: Program, collected: Path, clang: str) -> dict[str, Any]:
    """A step or a build that fails, or that gives another output, counts as -O2."""
    sets = {
        "-O2": ("-O2", "gcc"),
        "fixed": (FIXED, "gcc"),
        "best": (best_set(program.name), "gcc"),
        "simulated": (simulate(program), "gcc"),
        "clang": (FIXED, clang),
        "profile": advise(program, collected, clang),
    }
    trees = {own: f"tree{i}" for i, own in enumerate(dict.fromkeys(sets.values()))}
    with ThreadPoolExecutor(2) as pool:
        built = list(pool.map(lambda own: program.build(own[0], trees[own], own[1]), trees))
    expected = program.output("tree0")
    for own, is_built in zip(trees, built, strict=True):
        if not is_built or program.output(trees[own]) != expected:
            trees[own] = "tree0"
    chosen = {name: trees[own] for name, own in sets.items()} | {"control": "tree0"}
    result: dict[str, Any] = {
        "simulated": sets["simulated"][0],
        "as_O2": [name for name in sets if chosen[name] == "tree0"],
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
