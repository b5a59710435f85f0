#!/usr/bin/env python3
"""Tries the advice: each project's best three findings are applied, and timed natively.

`prepare` makes a folder for each project, with report.txt and four copies of the source: 1, 2, 3
and all. Somebody who knows only the report applies one finding to each of the first three, and all
that could be applied to the last, with a line on the change in its CHANGE.txt. `./check COPY`
builds a copy, and compares its output with the original's. `time` then runs those that have passed
in turn with the original and a control, and adds the figures to RESULTS. `score` prints them.
"""

import argparse
import json
import math
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "clock"))

from workloads import (  # noqa: E402
    ENVIRONMENT,
    Workload,
    absolute,
    options,
    prepare,
    recipe_value,
    time_once,
)

BEST = ("1", "2", "3")
Row = dict[str, Any]

BUILD = """\
# Runs in a fresh copy of this folder. `../../run` runs the workload on what has been built there.
export CFLAGS="-O2 -g"
# $CC drops any other optimization flags, and adds these.
export PATH={tools}:"$PATH" CC=perfcast-cc PERFCAST_FLAGS="$CFLAGS"
{script}
"""

RUN = """\
#!/bin/sh
# Runs the workload on the build in the current folder, and leaves its output in ../NAME.run.
built=$PWD
rm -rf "$built.run" && cp -a {inputs} "$built.run" && cd "$built.run" || exit
ln -sfn "$built" build && find . -path './out*' -type f -delete
exec env -i {environment} {command}
"""

CHECK = """\
#!/bin/sh
# usage: ./check COPY
cd "$(dirname "$0")" && rm -rf "built/$1" "built/$1.passed" && cp -a "$1" "built/$1" || exit
(cd "built/$1" && sh -e build.sh > build.log 2>&1) || { tail -30 "built/$1/build.log"; exit 1; }
(cd "built/$1" && ../../run > "../$1.stdout") || { echo "the workload failed"; exit 1; }
# fairymax prints its own times.
cmp built/original.stdout "built/$1.stdout" &&
    diff -rq --no-dereference -x build -I "^# times @" \\
        built/original.run "built/$1.run" &&
    touch "built/$1.passed" && echo "the output is the same"
"""


def write_script(path: Path, text: str) -> None:
    path.write_text(text)
    path.chmod(0o755)


def built(folder: Path, workload: Workload, copy: str) -> Workload:
    return Workload(workload.name, folder / "built" / f"{copy}.run", workload.words)


def write_report(arguments: argparse.Namespace, folder: Path, workload: Workload) -> None:
    perfcast, run = str(arguments.perfcast), str(folder / "run.json")
    original = built(folder, workload, "original")
    original.run([perfcast, "measure", "--cpu", "host", "-o", run, "--"])
    tree = folder / "built/original"
    text = subprocess.check_output([perfcast, "explain", run], cwd=tree, text=True)
    findings = [part for part in text.split("\n\n") if re.search(r"^    why ", part, re.M)]
    numbered = (f"{number}.\n{part}\n\n" for number, part in zip(BEST, findings, strict=False))
    (folder / "report.txt").write_text("".join(numbered))


def prepare_project(arguments: argparse.Namespace, folder: Path, workload: Workload) -> None:
    recipe, program = folder.name, workload.folder.parent
    source = program / "configured"
    if not source.exists():
        package = recipe_value(recipe, "package").split()[0]
        source = next((arguments.work / "sources").glob(f"{package}-*"))
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder / "original", symlinks=True)
    subprocess.run(["chmod", "-R", "u+w", folder / "original"], check=True)
    tools = shlex.quote(str(arguments.work / "tools"))
    script = BUILD.format(tools=tools, script=textwrap.dedent(recipe_value(recipe, "build")))
    (folder / "original/build.sh").write_text(script)
    command = " ".join(word if word in "<>" else shlex.quote(word) for word in workload.words)
    environment = shlex.join(f"{name}={value}" for name, value in ENVIRONMENT.items())
    inputs = shlex.quote(str(workload.folder))
    write_script(
        folder / "run", RUN.format(inputs=inputs, environment=environment, command=command)
    )
    write_script(folder / "check", CHECK)
    (folder / "built").mkdir()
    (folder / "built/corpus").symlink_to(program / "corpus")
    subprocess.run([folder / "check", "original"], check=True, stdout=subprocess.DEVNULL)
    for copy in (*BEST, "all"):
        shutil.copytree(folder / "original", folder / copy, symlinks=True)


def time_copies(arguments: argparse.Namespace, folder: Path, workload: Workload) -> Row:
    """Each copy's speed-up, by the mean of its quickest quarter of runs."""
    copies = [copy for copy in (*BEST, "all") if (folder / f"built/{copy}.passed").exists()]
    cycles: dict[str, list[float]] = {copy: [] for copy in ("original", "control", *copies)}
    for number in range(arguments.rounds):
        for copy, times in random.Random(number).sample(list(cycles.items()), len(cycles)):
            ran = built(folder, workload, "original" if copy == "control" else copy)
            times.append(time_once(arguments.work, ran))
    best = {c: statistics.mean(sorted(t)[: max(len(t) // 4, 1)]) for c, t in cycles.items()}
    return {copy: round(best["original"] / time, 4) for copy, time in best.items()}


def ranked_findings(run: Path) -> list[tuple[Row, Row]]:
    """Each with its function, in the order of `perfcast explain`."""
    functions = json.loads(run.read_text())["functions"]
    found = [(function, each) for function in functions for each in function["findings"]]
    return sorted(found, key=lambda pair: -math.prod(1 - 1 / g for g in pair[1]["gain"].values()))


def describe(folder: Path, speedups: Row) -> Row:
    findings = []
    for copy, (function, finding) in zip(BEST, ranked_findings(folder / "run.json"), strict=False):
        change = folder / copy / "CHANGE.txt"
        findings.append(
            {"rule": finding["rule"], "function": function["name"], **finding["program_gain"]}
            | {"timed": speedups.get(copy)}
            | {"change": " ".join(change.read_text().split()) if change.exists() else None}
        )
    return {"control": speedups["control"], "all": speedups.get("all", 1), "findings": findings}


def score(projects: Row) -> None:
    applied = gained = within = offered = 0
    for name, project in projects.items():
        noise = 1 + abs(project["control"] - 1)
        print(f"{name:20} all {project['all']:.3f}  control {project['control']:.3f}")
        for each in project["findings"]:
            offered += 1
            timed = "not applied" if each["timed"] is None else f"{each['timed']:.3f}"
            print(f"  {each['rule']:22} {each['low']:.3f} to {each['high']:.3f}  {timed}")
            if each["timed"] is not None:
                applied += 1
                gained += each["timed"] > max(noise, 1.005)
                within += each["low"] <= each["timed"] <= each["high"]
    faster = sum(p["all"] > max(1 + abs(p["control"] - 1), 1.01) for p in projects.values())
    mean = statistics.geometric_mean(project["all"] for project in projects.values())
    print(f"{faster} of {len(projects)} are faster, by {mean:.3f} in geometric mean over all")
    print(f"of {offered} findings, {applied} applied: {gained} gained, {within} in their range")


def main() -> None:
    listed = tomllib.loads((HERE / "projects.toml").read_text())
    parser = options(__doc__)
    parser.add_argument("step", choices=("prepare", "time", "score"))
    parser.add_argument("--set", choices=listed, default="development")
    parser.add_argument("--results", type=absolute, default=HERE / "results.json")
    parser.add_argument("--rounds", type=int, default=48)
    arguments = parser.parse_args()
    results = json.loads(arguments.results.read_text()) if arguments.results.exists() else {}
    projects = results.setdefault(arguments.set, {})
    names = listed[arguments.set].split()
    for workload in prepare(arguments, names) if arguments.step != "score" else ():
        folder = arguments.work / "trials" / workload.name.split("/")[0]
        if arguments.step == "time":
            os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
            projects[workload.name] = describe(folder, time_copies(arguments, folder, workload))
            arguments.results.write_text(json.dumps({"version": 1} | results, indent=1) + "\n")
        elif not (folder / "report.txt").exists():
            if not (folder / "all").exists():
                prepare_project(arguments, folder, workload)
            write_report(arguments, folder, workload)
    if arguments.step != "prepare":
        score(projects)


if __name__ == "__main__":
    main()
