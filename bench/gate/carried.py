#!/usr/bin/env python3
"""Scores `diff` of source on real changes, with one saved run of the old revision.

It does what a user would: it commits the old revision, builds it and runs `measure --save`, puts
the new revision in its place, and runs `diff --git HEAD`. The new one is never run. Two rivals are
scored too: the same `diff` with no saved run, which counts if its functions' verdicts agree, and
the change in the number of instructions in the object files. Trees, runs and answers are kept in
the work folder, so a stopped job resumes.
"""

import argparse
import csv
import json
import math
import os
import shlex
import shutil
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gate_runs import name_of
from suite import COMPILE, ENVIRONMENT, ROOT, Project, absolute, options, output_of, projects
from verdicts import THRESHOLD, kept, stamp_of

SOURCE_SUFFIXES = {".c", ".h", ".inc"}


@dataclass(frozen=True)
class Change:
    project: Project
    workload: int
    old: str
    new: str
    truth: float


@dataclass(frozen=True)
class Answer:
    verdict: str
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


def lay_out(project: Project, revision: str, tree: Path) -> None:
    """Puts the revision's sources in the tree, with its driver and its compile commands."""
    project.build(revision)
    built = project.work / project.name / revision
    for file in [file for file in tree.rglob("*") if file.suffix in SOURCE_SUFFIXES]:
        file.unlink()
    words = output_of(["sh", "-c", f"SUITE=. && echo {project.sources}"], built).split()
    for file in built.rglob("*"):
        name = file.relative_to(built)
        if file.suffix in SOURCE_SUFFIXES and file.is_file():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, tree / name)
    if "./drivers.c" in words:
        shutil.copyfile(project.suite / "drivers.c", tree / "drivers.c")
    command = [*shlex.split(COMPILE), *shlex.split(project.flags)]
    entries = [{"directory": str(tree), "file": f, "arguments": [*command, f]} for f in words]
    (tree / "compile_commands.json").write_text(json.dumps(entries))


def measure_old(arguments: argparse.Namespace, change: Change, tree: Path) -> None:
    project = change.project
    lay_out(project, change.old, tree)
    (tree / ".gitignore").write_text("*.o\napp\nready\n.perfcast\n")
    author = ["-c", "user.name=perfcast", "-c", "user.email="]
    for step in ["init"], ["add", "."], [*author, "commit", "-m", "old"]:
        output_of(["git", *step], tree)
    for entry in json.loads((tree / "compile_commands.json").read_text()):
        output_of([arguments.cc, *entry["arguments"][1:]], tree)
    output_of(["cc", "-o", "app", *sorted(tree.glob("*.o")), "-lm"], tree)
    words = [arguments.perfcast, "measure", "--save", "--cpu", arguments.cpu, "--", "./app"]
    words += project.arguments(change.workload)
    subprocess.run(words, cwd=tree, env=ENVIRONMENT, capture_output=True, check=True)


def edited_tree(arguments: argparse.Namespace, change: Change) -> Path:
    """A repository whose commit has been measured, and whose files are the new revision's."""
    name = f"carried-{change.workload}-{change.old}-{change.new}-{arguments.cpu}"
    tree = change.project.work / change.project.name / name
    if not (tree / "ready").exists():
        shutil.rmtree(tree, ignore_errors=True)
        tree.mkdir()
        measure_old(arguments, change, tree)
        lay_out(change.project, change.new, tree)
        (tree / "ready").touch()
    return tree


def run_diff(arguments: argparse.Namespace, change: Change) -> Any:
    """Its JSON, or an empty object if it fails."""
    words = [arguments.perfcast, "diff", "--git=HEAD", "-p", ".", "--format=json", "--jobs=1"]
    words += ["--cpu", arguments.cpu, "--cc", arguments.cc]

    def work() -> Any:
        tree = edited_tree(arguments, change)
        done = subprocess.run(words, cwd=tree, env=os.environ, capture_output=True, check=False)
        return json.loads(done.stdout or "{}")

    case = name_of(change.workload, change.old, change.new)
    return kept(change.project, ("carried", stamp_of(str(arguments.perfcast)), words, case), work)


def by_carried_run(arguments: argparse.Namespace, change: Change) -> Answer:
    whole = run_diff(arguments, change).get("carried")
    if not whole or not whole["change"]:
        return Answer("unclear")
    return Answer(whole["verdict"], *(whole["change"][key] for key in ("value", "low", "high")))


def by_what_if(arguments: argparse.Namespace, change: Change) -> Answer:
    """The functions' own verdicts rest on no run."""
    verdicts = {each["verdict"] for each in run_diff(arguments, change).get("functions", [])}
    verdicts &= {"slower", "faster"}
    return Answer(verdicts.pop() if len(verdicts) == 1 else "unclear")


def by_size(_: argparse.Namespace, change: Change) -> Answer:
    def count(revision: str) -> int:
        words = ["objdump", "-d", "--no-show-raw-insn", *map(str, change.project.build(revision))]
        return int(kept(change.project, ("size", revision), lambda: output_of(words).count(":\t")))

    value = count(change.new) / count(change.old) - 1
    return Answer(
        "unchanged" if abs(value) < THRESHOLD else "slower" if value > 0 else "faster", value
    )


JUDGES: dict[str, Callable[[argparse.Namespace, Change], Answer]] = {
    "carried": by_carried_run,
    "what-if": by_what_if,
    "size": by_size,
}


def summarize(name: str, pairs: list[tuple[float, Answer]]) -> None:
    judged = [(truth, each) for truth, each in pairs if each.verdict in ("slower", "faster")]
    right = sum((each.verdict == "slower") == (truth > 0) for truth, each in judged)
    unchanged = sum(each.verdict == "unchanged" for _, each in pairs)
    text = f"{right} of {len(pairs)} right, {len(judged) - right} opposite, {unchanged} unchanged"
    errors = [
        abs(math.log1p(each.value) / math.log1p(truth) - 1)
        for truth, each in judged
        if not math.isnan(each.value)
    ]
    if errors:
        text += f"; the size is off by {statistics.median(errors):.0%} at the median"
    ranges = [each.low <= truth <= each.high for truth, each in pairs if not math.isnan(each.low)]
    if ranges:
        text += f"; {sum(ranges)} of {len(ranges)} ranges hold the timed change"
    print(f"  {name}: {text}")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("machine", help="the one whose timings to use")
    parser.add_argument("--perfcast", type=absolute, default=ROOT / "build/perfcast")
    parser.add_argument("--cpu", default="skylake-server")
    parser.add_argument("--cc", default="cc", help="such as one that caches what it compiles")
    parser.add_argument("--judges", nargs="*", choices=JUDGES, default=list(JUDGES))
    arguments = parser.parse_args()
    rows = (ROOT / f"data/gate/{arguments.machine}-{arguments.set}.csv").read_text().splitlines()
    changes = [
        Change(project, int(row["workload"]), row["old"], row["new"], float(row["change"]))
        for project in projects(arguments)
        for row in csv.DictReader(rows)
        if row["project"] == project.name
    ]
    answers: dict[str, list[tuple[float, Answer]]] = {name: [] for name in arguments.judges}
    for change in changes:
        edited_tree(arguments, change)
        for name, own in answers.items():
            own.append((change.truth, JUDGES[name](arguments, change)))
        said = (f"{own[-1][1].verdict:>9} {own[-1][1].value:+7.1%}" for own in answers.values())
        title = f"{change.project.name:>10} {change.workload} {change.new}"
        print(title, f"{change.truth:+7.1%}" if answers else "", *said, flush=True)
    for name, own in answers.items():
        summarize(name, own)


if __name__ == "__main__":
    main()
