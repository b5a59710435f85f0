#!/usr/bin/env python3
"""Holds the findings of `explain` on real projects against what `measure` shows on their lines.

It reads the -O2 builds and measurements that `perfcast collect` leaves in its work folder. A line
is hot if it takes HOT of some workload's cycles. A finding is right if its stall is that line's
bottleneck, or is Retiring where the line has none. It is confirmed if a run has a finding of the
same stall in the same function. A function is cold if it never takes HOT, with all that it calls.

The forecast tells `explain` what is cold, so the development projects are from its validation side
and the held-out ones from its test side.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pairs import ROOT

DEVELOPMENT = """admesh byacc dialign ethereal-chess indent iprange jbigkit kissfft libexttextcat
    librsync libvorbis lie lzo speex ucl xdelta3""".split()
HELD_OUT = """brotli cliquer expat flex glam2 libart-lgpl libdatrie libhat-trie libimagequant
    libonig minimap2 mujs openjpeg velvet""".split()
HOT = 0.001
THRESHOLDS = {"front_end": 0.15, "bad_speculation": 0.15, "back_end": 0.2}
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
FINDING_KEYS = ["findings", "cold", "hot", "right", "confirmed"]
PROJECT_KEYS = ["lines", "replayed", "given up", *FINDING_KEYS]


@dataclass
class Runs:
    """What a project's workloads showed. Files are resolved."""

    lines: dict[tuple[str, int], tuple[float, str]]  # the hot ones: greatest part, and bottleneck
    functions: set[tuple[str, str]]  # those that are not cold
    findings: set[tuple[str, str, str]]  # each as its file, its function and its stall


@dataclass(frozen=True)
class Project:
    name: str
    work: Path

    def need(self, relative: str) -> Path:
        path = self.work / "programs" / self.name / relative
        if not path.exists():
            sys.exit(f"{path} is missing; run `perfcast collect --force {self.name}`")
        return path

    def commands(self) -> Path:
        self.need("O2")
        return self.need("O2.commands.json")

    def measurements(self) -> list[Path]:
        recipe = (ROOT / f"corpus/packages/{self.name}.recipe").read_text()
        workloads = re.findall(r"^workload ([^\s:=]+)", recipe, re.MULTILINE)
        return [self.need(f"steps/measure-O2-{workload}.json") for workload in workloads]


def add_project_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("projects", nargs="*", default=DEVELOPMENT)
    parser.add_argument("--held-out", action="store_true", help="use those kept for that")
    parser.add_argument("--perfcast", default=str(ROOT / "build/perfcast"))
    parser.add_argument("--work", type=Path, default=CACHE / "perfcast", help="that of `collect`")


def list_projects(options: argparse.Namespace) -> list[Project]:
    names = HELD_OUT if options.held_out else options.projects
    return [Project(name, options.work) for name in names]


def bottleneck(shares: dict[str, float]) -> str:
    stall = max(THRESHOLDS, key=lambda key: shares[key] - THRESHOLDS[key])
    return stall if shares[stall] > THRESHOLDS[stall] else "retiring"


def read_runs(project: Project) -> Runs:
    runs = Runs({}, set(), set())
    for path in project.measurements():
        result = json.loads(path.read_text())
        for function in result["functions"]:
            file, name = os.path.realpath(function["file"]), function["name"]
            if function.get("inclusive", function)["cycles"] >= HOT * result["total"]["cycles"]:
                runs.functions.add((file, name))
            runs.findings |= {(file, name, finding["stall"]) for finding in function["findings"]}
            for line in function["lines"]:
                part = line["weight"] * function["cycles"] / result["total"]["cycles"]
                if part >= HOT:
                    place = (file, line["line"])
                    own = (part, bottleneck(line["shares"]))
                    runs.lines[place] = max(runs.lines.get(place, own), own)
    return runs


def score(
    project: Project, options: argparse.Namespace, rules: dict[str, Counter[str]]
) -> Counter[str]:
    """Returns the project's counts, and adds those of its findings to `rules`."""
    runs = read_runs(project)
    command = [options.perfcast, "explain", "-p", str(project.commands()), "--format", "json"]
    command += ["--scope", options.scope]
    command += ["--jobs", options.jobs] if options.jobs else []
    functions: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["functions"]
    files = {Path(function["file"]) for function in functions}
    counts = Counter(lines=sum(file.read_bytes().count(b"\n") for file in files))
    for function in functions:
        counts["replayed"] += "assumes" in function
        counts["given up"] += "note" in function and "assumes" not in function
        for finding in function["findings"]:
            file, name = os.path.realpath(function["file"]), function["name"]
            part, stall = runs.lines.get((file, finding["line"]), (0, ""))
            marks = Counter(findings=1, hot=int(part > 0), right=int(stall == finding["stall"]))
            marks["cold"] = int((file, name) not in runs.functions)
            marks["confirmed"] = int(part > 0 and (file, name, finding["stall"]) in runs.findings)
            counts.update(marks)
            rules[finding["rule"]].update(marks)
            if options.verbose:
                words = [f"{function['file']}:{finding['line']}", function["name"], finding["rule"]]
                print(*words, finding["gain"]["high"], f"{part:.1%}", stall, file=sys.stderr)
    return counts


def print_head(title: str, keys: list[str]) -> None:
    print(f"| {title} |", " | ".join(keys), "|\n|---|" + "--:|" * len(keys))


def print_row(title: str, counts: Counter[str], keys: list[str]) -> None:
    print(f"| {title} |", " | ".join(str(counts[key]) for key in keys), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_project_options(parser)
    parser.add_argument("--jobs", help="for perfcast")
    parser.add_argument("--scope", default="program", help="likewise")
    parser.add_argument("--verbose", action="store_true", help="list each finding")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    rules: dict[str, Counter[str]] = defaultdict(Counter)
    print_head("Project", PROJECT_KEYS)
    for project in list_projects(options):
        counts = score(project, options, rules)
        print_row(project.name, counts, PROJECT_KEYS)
        total.update(counts)
    print_row("All", total, PROJECT_KEYS)
    print(f"\nOne finding in {total['lines'] / max(total['findings'], 1):.0f} lines.\n")
    print_head("Rule", FINDING_KEYS)
    for rule in sorted(rules, key=lambda name: -rules[name]["findings"]):
        print_row(rule, rules[rule], FINDING_KEYS)


if __name__ == "__main__":
    main()
