#!/usr/bin/env python3
"""Tells whether the findings of a run are where it spends its time.

For each listed project it counts the five own functions with most cycles that have a finding, or
else a line on their limit. It counts the findings in functions with 0.5% of the run, by themselves
and with what they call. Exits with 1 if a project has findings in under 70% of those functions, or
under 95% of all findings are hot with their calls.
"""

import json
import sys
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "clock"))

from workloads import Workload, options, prepare  # noqa: E402

HOTTEST, HOT = 5, 0.005


class Counts(NamedTuple):
    hottest: int
    with_finding: int
    with_limit: int
    findings: int
    hot_alone: int
    hot_with_calls: int


def cycles(cost: dict[str, Any]) -> int:
    return int(cost["cycles"] + cost["kernel_cycles"])


def count(perfcast: Path, workload: Workload) -> Counts:
    project = workload.folder.parent
    report = project / "advice-run.json"
    workload.run([str(perfcast), "measure", "--backend", "simulated", "-o", str(report), "--"])
    run = json.loads(report.read_text())
    least = HOT * cycles(run["total"])
    own = [each for each in run["functions"] if Path(each["file"]).is_relative_to(project)]
    hottest = sorted(own, key=cycles, reverse=True)[:HOTTEST]
    places = [function for function in run["functions"] for _ in function["findings"]]
    return Counts(
        len(hottest),
        sum(bool(function["findings"]) for function in hottest),
        sum("limit" in function for function in hottest),
        len(places),
        sum(cycles(function) >= least for function in places),
        sum(cycles(function.get("inclusive", function)) >= least for function in places),
    )


def main() -> int:
    listed = tomllib.loads((HERE / "projects.toml").read_text())
    parser = options(__doc__)
    parser.add_argument("--set", choices=listed, default="development")
    arguments = parser.parse_args()
    print("project", *Counts._fields, sep=",")
    rows = []
    for workload in prepare(arguments, listed[arguments.set].split()):
        rows.append(count(arguments.perfcast, workload))
        print(workload.name, *rows[-1], sep=",", flush=True)
    total = Counts(*(sum(column) for column in zip(*rows, strict=True)))
    print("all", *total, sep=",")
    is_covered = all(row.with_finding >= 0.7 * row.hottest for row in rows)
    return int(not is_covered or total.hot_with_calls < 0.95 * total.findings)


if __name__ == "__main__":
    sys.exit(main())
