#!/usr/bin/env python3
"""Compares `perfcast tune` with OpenTuner and random search, which get four times its time.

The manifest is a corpus folder outside this repository, with a recipe named polybench in packages/.
Each winner is added to the results as it is found, so a stopped run goes on. Then all of a
program's winners are timed afresh, in interleaved rounds, by a stopwatch that is not the tuner's.
Run it with nothing else running, and with the packages of requirements.txt.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from programs import (
    ROOT,
    Bench,
    Program,
    Results,
    gain,
    list_options,
    open_program,
    save_results,
    time_rounds,
)
from rivals import open_tuner, random_search


@dataclass(frozen=True)
class Group:
    title: str
    programs: list[str]
    corpus: Path | None  # None for the manifest
    seconds: float  # for the search among GCC's safe flags
    seconds_for_all: float = 0  # for --all; 0 to leave that out


# Neither the advisor nor the tuner's priors have seen these. The applications were chosen for their
# quick builds, and the kernels are every fifth of PolyBench's in alphabetical order.
KERNELS = [f"polybench/{name}" for name in ["2mm", "cholesky", "durbin", "gesummv", "lu", "symm"]]
SMALL = ["wordplay", "ncompress", "fairymax", "pforth", "zopfli", "original-awk"]
HELD_OUT = [
    Group("Kernels", KERNELS, None, 6),
    Group("Small applications", SMALL, ROOT / "bench/tune/corpus", 12, 24),
    Group("Larger applications", ["boolector", "cmark", "lie", "lua"], ROOT / "corpus", 36, 72),
]
# The second group's builds take as much of their budget as the larger applications' do.
QUICK = ["par", "xa", "libfec", "ucl", "hyphen", "trf"]
SLOWER = ["indent", "jansson", "json-c", "picosat", "pmars", "ucpp"]
DEVELOPMENT = [
    Group("Quick builds", QUICK, ROOT / "corpus", 12, 24),
    Group("Slower builds", SLOWER, ROOT / "corpus", 12, 24),
]

RIVAL_FACTOR, ROUNDS = 4, 12
RIVALS = {"opentuner": open_tuner, "random": random_search}
MODES = {"safe": [], "all": ["--all"]}
CONTROL = "control"  # -O3 again
TIMINGS = ["cycles", "second_cycles"]


def run_perfcast(program: Program, mode: str, seconds: float) -> dict[str, Any]:
    """It leaves the program built with its winner, which is kept."""
    command = [str(program.bench.perfcast), "tune", "--cc", "gcc", *MODES[mode]]
    command += ["--build", "sh ../build.sh '{flags}' build {cc}"]
    command += [word for workload in program.workloads for word in ("--run", workload)]
    command += ["--ignore", program.ignored] if program.ignored else []
    command += ["--budget", str(seconds), "--format", "json"]
    command += ["--journal", f"../journal-{mode}", "--fresh"]
    shutil.rmtree(program.folder / ".perfcast", ignore_errors=True)  # a run that one_run.py saved
    result = json.loads(
        subprocess.check_output(command, cwd=program.folder, env=program.environment)
    )
    tree = program.folder / f"won-{mode}"
    shutil.rmtree(tree, ignore_errors=True)
    warnings = [warning["kind"] for warning in result["warnings"]]
    if "not_built" in warnings:
        for step in result["steps"] or [f"sh ../build.sh '{result['flags']}' build"]:
            subprocess.run(step, shell=True, cwd=program.folder, check=True, capture_output=True)
    shutil.copytree(program.folder / "build", tree, symlinks=True)
    kept = {key: result[key] for key in ("cc", "environment", "builds", "seconds", "peak_mb")}
    flags = result["flags"].replace(str(program.folder.parent), "{home}")
    return {"flags": flags, "warnings": warnings} | kept


def check_and_time(variants: dict[str, tuple[Program, str]]) -> dict[str, list[int]]:
    outputs = {program.output(tree) for program, tree in variants.values()}
    if len(outputs) > 1 or None in outputs:
        raise SystemExit("a winner fails, or gives another output")
    return time_rounds(variants, ROUNDS)


def time_afresh(program: Program, result: dict[str, Any]) -> None:
    sets = {"-O2": "-O2", "-O3": "-O3"} | {n: result[n]["flags"] for n in RIVALS if n in result}
    trees = {name: f"tree{i}" for i, name in enumerate(sets)}
    with ThreadPoolExecutor(2) as pool:
        if not all(pool.map(lambda name: program.build(sets[name], trees[name]), sets)):
            raise SystemExit(f"a winner of {program.name} does not build")
    variants = {name: (program, tree) for name, tree in trees.items()}
    variants[CONTROL] = variants["-O3"]
    for mode in (mode for mode in MODES if mode in result):
        variants[mode] = replace(program, settings=(*result[mode]["environment"],)), f"won-{mode}"
    result["cycles"] = check_and_time(variants)
    if program.second:
        result["second_cycles"] = check_and_time(
            {
                name: (replace(own, workloads=[program.second]), tree)
                for name, (own, tree) in variants.items()
            }
        )


def print_table(results: Results, groups: list[Group], timing: str) -> None:
    columns = [CONTROL, "-O2", *RIVALS, *MODES]
    rows = {name: [name] for group in groups for name in group.programs}
    rows |= {group.title: group.programs for group in groups}
    rows["All"] = [name for group in groups for name in group.programs]
    print(f"\n| {timing}, over -O3 |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for title, names in rows.items():
        timed = [results[name][timing] for name in names if timing in results.get(name, {})]
        gains = [[gain(each, name, "-O3") for each in timed if name in each] for name in columns]
        cells = [f"{math.expm1(statistics.mean(each)):+.1%}" if each else "" for each in gains]
        if timed:
            print(f"| {title} |", " | ".join(cells), "|")


def print_costs(results: Results) -> None:
    own = [result[mode] for result in results.values() for mode in MODES if mode in result]
    shares = [each["seconds"]["own"] / each["seconds"]["total"] for each in own]
    if own:
        print(f"\nOwn share of the time: {statistics.median(shares):.1%}, most {max(shares):.1%}")
        print(f"Most memory: {max(each['peak_mb'] for each in own):.0f} MB")


def run_step(program: Program, group: Group, step: str, result: dict[str, Any]) -> None:
    for timing in TIMINGS:
        result.pop(timing, None)
    if step in RIVALS:
        options, start = [each["choices"] for each in list_options(program.bench)], time.monotonic()
        result[step] = RIVALS[step](program, options, RIVAL_FACTOR * group.seconds)
        result[step]["seconds"] = round(time.monotonic() - start)
    elif step in MODES:
        seconds = group.seconds_for_all if step == "all" else group.seconds
        result[step] = run_perfcast(program, step, seconds)
    else:
        time_afresh(program, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--set", choices=["development", "held_out"], default="development")
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--work", type=Path, default=ROOT / "build/tune-bench")
    parser.add_argument("--only", nargs="+", default=[*RIVALS, *MODES, "cycles"], metavar="STEP")
    arguments = parser.parse_args()
    bench = Bench(arguments.perfcast.resolve(), arguments.work.resolve())
    path, manifest = arguments.results.resolve(), arguments.manifest.resolve()
    results: Results = json.loads(path.read_text()) if path.exists() else {}
    groups = HELD_OUT if arguments.set == "held_out" else DEVELOPMENT
    bench.tools()
    os.chdir(bench.work)  # OpenTuner leaves a log
    for group, name in [(each, name) for each in groups for name in each.programs]:
        result = results.setdefault(name, {})
        for step in arguments.only:
            if step in result or (step == "all" and not group.seconds_for_all):
                continue
            run_step(open_program(bench, group.corpus or manifest, name), group, step, result)
            save_results(path, results)
    for timing in TIMINGS:
        print_table(results, groups, timing)
    print_costs(results)


if __name__ == "__main__":
    main()
