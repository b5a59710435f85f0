#!/usr/bin/env python3
"""Compares `perfcast tune` in 50 builds with OpenTuner and random search in 200.

The manifest is a corpus folder outside this repository, with a recipe named polybench in packages/.
Each winner is added to the results as it is found, so a stopped run goes on. Then all of a
program's winners are built again and timed afresh, in interleaved rounds, by a stopwatch that is
not the tuner's. Run it with nothing else running, and with the packages of requirements.txt.
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from programs import ENVIRONMENT, ROOT, Bench, Program, list_options, open_program
from rivals import open_tuner, random_search

# The advisor has seen none of them. The applications were chosen for their quick builds, and the
# kernels are every fifth of PolyBench's in alphabetical order.
APPLICATIONS = ["wordplay", "ncompress", "fairymax", "pforth", "zopfli", "original-awk"]
KERNELS = [f"polybench/{name}" for name in ["2mm", "cholesky", "durbin", "gesummv", "lu", "symm"]]

BUILDS, RIVAL_BUILDS, ROUNDS = 50, 200, 30
RIVALS = {"opentuner": open_tuner, "random": random_search}
MODES = {"safe": [], "both": ["--native", "--pgo"], "native": ["--native"], "pgo": ["--pgo"]}
CONTROL = "control"  # -O3 again

Results = dict[str, dict[str, Any]]  # by program, and then by tuner


def run_perfcast(program: Program, mode: str) -> dict[str, Any]:
    command = [str(program.bench.perfcast), "tune", "--build", "sh ../build.sh '{flags}' build"]
    command += [word for workload in program.workloads for word in ("--run", workload)]
    command += ["--ignore", program.ignored] if program.ignored else []
    command += ["--builds", str(BUILDS), "--budget", "10m", "--format", "json", *MODES[mode]]
    command += ["--journal", f"../journal-{mode}", "--fresh"]
    child = subprocess.run(command, cwd=program.folder, env=ENVIRONMENT, stdout=subprocess.PIPE)
    child.check_returncode()
    result = json.loads(child.stdout)
    flags = result["flags"].replace(str(program.folder.parent), "{home}")
    return {"flags": flags} | {key: result[key] for key in ("builds", "seconds", "peak_mb")}


def time_afresh(program: Program, winners: dict[str, Any]) -> dict[str, list[int]]:
    sets = {"-O2": "-O2", "-O3": "-O3", CONTROL: "-O3"}
    sets |= {name: winner["flags"] for name, winner in winners.items() if name != "cycles"}
    trees = {name: f"tree{i}" for i, name in enumerate(sets)}
    guided = [name for name in sets if "{home}" in sets[name]]
    with ThreadPoolExecutor(2) as pool:
        plain = [name for name in sets if name not in guided]
        built = list(pool.map(lambda name: program.build(sets[name], trees[name]), plain))
    for name in guided:  # a profile is found by the name of the folder that was built in
        built.append(program.build(sets[name].format(home=program.folder.parent), "build"))
        subprocess.run(["rm", "-rf", trees[name]], cwd=program.folder, check=True)
        subprocess.run(["cp", "-a", "build", trees[name]], cwd=program.folder, check=True)
    if not all(built) or len({program.output(tree) for tree in trees.values()}) > 1:
        raise SystemExit(f"a winner of {program.name} does not build, or gives another output")
    cycles: dict[str, list[int]] = {name: [] for name in sets}
    for _ in range(ROUNDS):
        for name in random.sample(list(sets), len(sets)):
            cycles[name].append(round(program.cycles(trees[name])))
    return cycles


def gain(cycles: dict[str, list[int]], name: str, over: str) -> float:
    return math.log(statistics.median(cycles[over]) / statistics.median(cycles[name]))


def percent(gains: list[float]) -> str:
    return f"{100 * math.expm1(statistics.mean(gains)):+.1f}%"


def print_table(results: Results) -> None:
    timed = {name: result["cycles"] for name, result in results.items() if "cycles" in result}
    if not timed:
        return
    columns = [CONTROL, "-O2", *RIVALS, *MODES]
    columns = [column for column in columns if all(column in each for each in timed.values())]
    print("| Over -O3 |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    groups = {name: [name] for name in timed}
    groups |= {"Applications": APPLICATIONS, "Kernels": KERNELS, "All": APPLICATIONS + KERNELS}
    for title, names in groups.items():
        if all(name in timed for name in names):
            cells = [percent([gain(timed[n], column, "-O3") for n in names]) for column in columns]
            print(f"| {title} |", " | ".join(cells), "|")
    for rival in (rival for rival in RIVALS if rival in columns and "safe" in columns):
        gains = [gain(cycles, "safe", rival) for cycles in timed.values()]
        close = sum(each > math.log(0.99) for each in gains)
        print(f"Against {rival}: {percent(gains)}; within 1% or better on {close} of {len(gains)}")
    own = [result[mode] for result in results.values() for mode in MODES if mode in result]
    shares = [each["seconds"]["own"] / each["seconds"]["total"] for each in own]
    if own:
        print(
            f"Own share of the time: median {statistics.median(shares):.1%}, most {max(shares):.1%}"
        )
        print(f"Most memory: {max(each['peak_mb'] for each in own):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--results", type=Path, default=ROOT / "bench/tune/results.json")
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--work", type=Path, default=ROOT / "build/tune-bench")
    parser.add_argument("--only", nargs="+", default=[*RIVALS, *MODES, "cycles"], metavar="STEP")
    arguments = parser.parse_args()
    bench = Bench(arguments.perfcast.resolve(), arguments.work.resolve())
    path, manifest = arguments.results.resolve(), arguments.manifest.resolve()
    results: Results = json.loads(path.read_text()) if path.exists() else {}
    options = [option["choices"] for option in list_options(bench)]
    bench.tools()
    os.chdir(bench.work)  # OpenTuner leaves a log
    for name in KERNELS + APPLICATIONS:
        corpus = manifest if name in KERNELS else ROOT / "bench/tune/corpus"
        result = results.setdefault(name, {})
        for step in (step for step in arguments.only if step not in result):
            program = open_program(bench, corpus, name)
            result.pop("cycles", None)
            if step in RIVALS:
                result[step] = {"flags": RIVALS[step](program, options, RIVAL_BUILDS)}
            elif step in MODES:
                result[step] = run_perfcast(program, step)
            else:
                result[step] = time_afresh(program, result)
            rows = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in results.items())
            path.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    print_table(results)


if __name__ == "__main__":
    main()
