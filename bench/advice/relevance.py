#!/usr/bin/env python3
"""Tells whether the findings of `explain` are where a real run spends its time.

For each listed project it counts the five hottest own functions that have a finding, and the
findings in functions with 0.5% of the run. `explain` reads only C, so a C++ project has none. Exits
with 1 if a project has findings in under 70% of those functions, or under 95% of all are hot.
"""

import json
import os
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "clock"))

from workloads import Workload, options, prepare  # noqa: E402

HOTTEST, HOT = 5, 0.005
KEYS = ("hottest", "hottest with a finding", "findings", "hot findings")
Place = tuple[str, str]  # a file, and a function's name without its scopes


def place(function: dict[str, Any]) -> Place:
    return os.path.realpath(function["file"]), function["name"].rpartition("::")[2]


def own_weights(perfcast: Path, workload: Workload) -> Counter[Place]:
    """The cycles of each function of the project, in millionths of the run."""
    report = workload.folder.parent / "advice-run.json"
    workload.run([str(perfcast), "measure", "--backend", "simulated", "-o", str(report), "--"])
    run = json.loads(report.read_text())
    whole = run["total"]["cycles"] + run["total"]["kernel_cycles"]
    weights: Counter[Place] = Counter()
    for function in run["functions"]:
        if Path(function["file"]).is_relative_to(workload.folder.parent):
            cycles = function["cycles"] + function["kernel_cycles"]
            weights[place(function)] += 1_000_000 * cycles // whole
    return weights


def count_findings(perfcast: Path, workload: Workload) -> Counter[Place]:
    commands = workload.folder.parent / "O2.commands.json"
    if not commands.exists() or not json.loads(commands.read_text()):
        return Counter()
    explain = [str(perfcast), "explain", "-p", str(commands), "--format", "json"]
    functions = json.loads(subprocess.check_output(explain))["functions"]
    return Counter(place(function) for function in functions for _ in function["findings"])


def main() -> int:
    listed = tomllib.loads((HERE / "projects.toml").read_text())
    parser = options(__doc__)
    parser.add_argument("--set", choices=listed, default="development")
    arguments = parser.parse_args()
    print("project", *KEYS, sep=",")
    rows = []
    for workload in prepare(arguments, listed[arguments.set].split()):
        weights = own_weights(arguments.perfcast, workload)
        findings = count_findings(arguments.perfcast, workload)
        hottest = [function for function, _ in weights.most_common(HOTTEST)]
        covered = sum(function in findings for function in hottest)
        hot = sum(count for function, count in findings.items() if weights[function] >= HOT * 1e6)
        rows.append((len(hottest), covered, findings.total(), hot))
        print(workload.name, *rows[-1], sep=",", flush=True)
    total = [sum(column) for column in zip(*rows, strict=True)]
    print("all", *total, sep=",")
    return int(any(row[1] < 0.7 * row[0] for row in rows) or total[3] < 0.95 * total[2])


if __name__ == "__main__":
    sys.exit(main())
