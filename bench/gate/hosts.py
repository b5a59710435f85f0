#!/usr/bin/env python3
"""Checks that the gate answers alike on another host, and times it beside two runs of `measure`.

It takes each project's first real change. The other host has another folder, another place for
temporary files, a larger environment, and the C library's AVX routines masked. Each time is the
quicker of two, and includes linking both versions. Run it with nothing else running.
"""

import dataclasses
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from gate_runs import Case, real_changes, run_gate
from neutral import ELSEWHERE
from suite import ROOT, absolute, link, options, projects


def time_measuring(perfcast: Path, case: Case) -> float:
    project, workload, *_ = case
    with tempfile.TemporaryDirectory() as folder:
        start = time.monotonic()
        for name, version in ("old", case[2]), ("new", case[3]):
            program = link(version.words, Path(folder) / name)
            words = [str(perfcast), "measure", "--backend=simulated", "-o", f"{program}.json", "--"]
            words += [str(program), *project.arguments(workload)]
            subprocess.run(words, capture_output=True, check=True)
        return time.monotonic() - start


def compare_hosts(perfcast: Path, case: Case) -> tuple[bool, float, float]:
    """Whether the verdicts agree, how far the cycles are apart, and the gate's relative cost."""
    project, workload, old, new = case
    words = [str(perfcast), "diff", "--no-cache"]
    with tempfile.TemporaryDirectory() as folder:
        moved = dataclasses.replace(
            new, folder="in/another/folder", variables=(*ELSEWHERE, ("TMPDIR", folder))
        )
        runs, measuring = [], []
        for version in new, moved:
            runs.append(run_gate(words, project, workload, old, version))
            measuring.append(time_measuring(perfcast, case))
    here, there = (json.loads(report)["total"] for report, _ in runs)
    apart = max(
        abs(here[side]["cycles"] / there[side]["cycles"] - 1) for side in ("before", "after")
    )
    return here["verdict"] == there["verdict"], apart, min(run[1] for run in runs) / min(measuring)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("machine", help="whose list of changes to use")
    parser.add_argument("--perfcast", type=absolute, default=ROOT / "build/perfcast")
    arguments = parser.parse_args()
    file = ROOT / f"data/gate/{arguments.machine}-{arguments.set}.csv"
    changes = real_changes(projects(arguments), file)
    rows = []
    for name, case in {case[0].name: case for case, _ in reversed(changes)}.items():
        rows.append(compare_hosts(arguments.perfcast, case))
        print(f"{name:>10} {rows[-1][1]:.3%} apart, at {rows[-1][2]:.2f} of the cost", flush=True)
    costs = [row[2] for row in rows]
    print(
        f"{sum(row[0] for row in rows)} of {len(rows)} verdicts agree, and cycles are at most",
        f"{max(row[1] for row in rows):.3%} apart. The cost is",
        f"{statistics.geometric_mean(costs):.2f} in geometric mean, and {max(costs):.2f} at most.",
    )


if __name__ == "__main__":
    main()
