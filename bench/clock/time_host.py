#!/usr/bin/env python3
"""Times the listed workloads on this machine, and writes data/clock/MACHINE-*.csv.

Run it with nothing else running, as a user who may sample the kernel. A workload's cycles are those
of its quickest run. A symbol's part of them comes from `perf record -e cpu-clock`, in the quicker
half of the sampled runs. Runs are kept in the work folder, so a stopped job resumes.
"""

import collections
import csv
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from workloads import LISTED, TIMINGS, Workload, options, prepare, time_once

KERNEL = "[kernel]"
LEAST_SAMPLES = 100
Samples = dict[str, int]


def sample_once(work: Path, workload: Workload) -> Samples:
    data = str(work / "perf.data")
    workload.run(["perf", "record", "-qNB", "--no-bpf-event", "-ecpu-clock", "-F5000", "-o", data])
    script = ["perf", "script", "-i", data, "-F", "ip,sym"]
    lines = subprocess.run(script, capture_output=True, text=True, check=True).stdout.splitlines()
    places = (line.split(maxsplit=1) for line in lines)
    return collections.Counter(
        KERNEL if int(address, 16) >> 63 else re.split("[.@]", symbol)[0]
        for address, symbol in places
    )


def take_runs(work: Path, workloads: list[Workload], rounds: int, sampled: int) -> dict[str, Any]:
    file = work / "host-runs.json"
    runs: dict[str, Any] = json.loads(file.read_text()) if file.exists() else {}
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for done in range(rounds):
        for workload in workloads:
            own = runs.setdefault(workload.name, {"cycles": [], "samples": []})
            if len(own["cycles"]) <= done:
                own["cycles"].append(time_once(work, workload))
            if len(own["samples"]) < sampled * (done + 1) // rounds:
                own["samples"].append(sample_once(work, workload))
        file.write_text(json.dumps(runs))
    return runs


def parts(runs: list[Samples]) -> dict[str, float]:
    total = sum(sum(run.values()) for run in runs)
    return {name: sum(run.get(name, 0) for run in runs) / total for name in set().union(*runs)}


def write_rows(machine: str, runs: dict[str, Any]) -> None:
    programs = [["recipe", "workload", "level", "real_cycles", "kernel_part", "halves_differ"]]
    functions = [[*programs[0][:3], "symbol", "real_cycles", "samples", "halves_differ"]]
    for name, own in runs.items():
        cycles = min(own["cycles"])
        differ = abs(min(own["cycles"][0::2]) / min(own["cycles"][1::2]) - 1)
        quick = sorted(own["samples"], key=lambda run: sum(run.values()))
        quick = quick[: len(quick) // 2]
        whole, odd, even = parts(quick), parts(quick[0::2]), parts(quick[1::2])
        figures = [f"{cycles:.0f}", f"{whole.pop(KERNEL, 0):.3f}", f"{differ:.3f}"]
        programs.append(name.split("/") + figures)
        for symbol in sorted(whole, key=lambda symbol: (-whole[symbol], symbol)):
            count = sum(run.get(symbol, 0) for run in quick)
            if count >= LEAST_SAMPLES and symbol != "[unknown]":
                differ = abs(odd.get(symbol, 0) - even.get(symbol, 0)) / whole[symbol]
                figures = [symbol, f"{cycles * whole[symbol]:.0f}", str(count), f"{differ:.3f}"]
                functions.append(name.split("/") + figures)
    for kind, rows in ("programs", programs), ("functions", functions):
        with (TIMINGS / f"{machine}-{kind}.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("machine", help="a name for this machine's files")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--sampled", type=int, default=8, help="how many rounds also sample")
    arguments = parser.parse_args()
    if not 4 <= arguments.sampled <= arguments.rounds:
        parser.error("--sampled must be from 4 to the number of rounds, for the A/A control")
    workloads = prepare(arguments, LISTED["tuning"] + LISTED["held_out"])
    runs = take_runs(arguments.work, workloads, arguments.rounds, arguments.sampled)
    write_rows(arguments.machine, runs)


if __name__ == "__main__":
    main()
