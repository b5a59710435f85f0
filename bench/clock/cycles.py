#!/usr/bin/env python3
"""Compares simulated cycles with a machine's timings in data/clock, by program and by function.

Each workload is traced once, and its trace is kept in the work folder and replayed after that.
Delete the folder `traces` there when the tracer changes. Exits with 1 if the median error passes 5%
for programs or 10% for functions.
"""

import argparse
import concurrent.futures
import csv
import json
import statistics
import subprocess
import sys
from typing import Any, NamedTuple

from workloads import LISTED, TIMINGS, Workload, options, prepare

BANDS = (0, 0.4, 0.6, 0.8, 1.01)  # of the simulated Retiring share


class Row(NamedTuple):
    name: str
    real: float
    simulated: float
    shares: dict[str, float]

    @property
    def error(self) -> float:
        return self.simulated / self.real - 1


def read_timings(machine: str, kind: str) -> dict[str, list[dict[str, str]]]:
    rows: dict[str, list[dict[str, str]]] = {}
    with (TIMINGS / f"{machine}-{kind}.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            rows.setdefault(f"{row['recipe']}/{row['workload']}/{row['level']}", []).append(row)
    return rows


def simulate(arguments: argparse.Namespace, workload: Workload) -> dict[str, Any]:
    trace = arguments.work / "traces" / f"{workload.name.replace('/', '-')}.trace"
    report = trace.with_suffix(".json")
    trace.parent.mkdir(exist_ok=True)
    measure = [str(arguments.perfcast), "measure", "--cpu", arguments.cpu, "--no-inline"]
    measure += ["-o", str(report)]
    if arguments.live:
        workload.run([*measure, "--"])
    elif trace.exists():
        subprocess.run([*measure, "--replay", trace], capture_output=True, check=True)
    else:
        workload.run([*measure, "--trace", str(trace), "--"])
    result: dict[str, Any] = json.loads(report.read_text())
    return result


def compare_functions(name: str, result: dict[str, Any], timed: list[dict[str, str]]) -> list[Row]:
    """A function's samples are of user mode, so its kernel cycles are left out."""
    rows = []
    for row in timed:
        copies = [f for f in result["functions"] if f["name"] == row["symbol"].split(".")[0]]
        if copies:
            cycles = sum(function["cycles"] for function in copies)
            label = f"{name} {row['symbol']}"
            rows.append(Row(label, float(row["real_cycles"]), cycles, copies[0]["shares"]))
        else:
            print(f"{name} has no function {row['symbol']}", file=sys.stderr)
    return rows


def summarize(what: str, rows: list[Row]) -> float:
    if not rows:
        return 0
    sizes = [abs(row.error) for row in rows]
    bias = statistics.median(row.error for row in rows)
    print(
        f"{what}: {len(rows)}, median error {statistics.median(sizes):.1%}, "
        f"mean {statistics.mean(sizes):.1%}, worst {max(sizes):.1%}, bias {bias:+.1%}"
    )
    return statistics.median(sizes)


def print_rows(rows: list[Row]) -> None:
    for row in rows:
        shares = " ".join(f"{100 * share:3.0f}" for share in row.shares.values())
        print(f"{row.name:60} {row.real / 1e6:8.1f}M {row.error:+7.1%}  {shares}")


def main() -> int:
    parser = options(__doc__)
    parser.add_argument("machine", help="whose timings, as `skylake`")
    parser.add_argument("--cpu", default="skylake-server", help="the table (default: %(default)s)")
    parser.add_argument("--set", choices=("tuning", "held_out"), default="tuning")
    parser.add_argument("--live", action="store_true", help="neither keep nor replay traces")
    parser.add_argument("--rows", action="store_true", help="print each program and function")
    arguments = parser.parse_args()
    timed = read_timings(arguments.machine, "programs")
    timed_functions = read_timings(arguments.machine, "functions")
    workloads = prepare(arguments, [name for name in LISTED[arguments.set] if name in timed])
    # Workloads of one recipe share a folder, so only replays may overlap.
    replays = not arguments.live and all(
        (arguments.work / "traces" / f"{w.name.replace('/', '-')}.trace").exists()
        for w in workloads
    )
    with concurrent.futures.ThreadPoolExecutor(2 if replays else 1) as pool:
        results = list(pool.map(lambda workload: simulate(arguments, workload), workloads))

    programs, kernels, functions = [], [], []
    for workload, result in zip(workloads, results, strict=True):
        name, total = workload.name, result["total"]
        real, kernel = float(timed[name][0]["real_cycles"]), total.get("kernel_cycles", 0)
        programs.append(Row(name, real, total["cycles"] + kernel, total["shares"]))
        if (part := float(timed[name][0]["kernel_part"])) >= 0.02:
            kernels.append(Row(f"{name} [kernel]", real * part, kernel, {}))
        functions += compare_functions(name, result, timed_functions.get(name, []))
    if arguments.rows:
        print_rows(programs + kernels + functions)
    met = summarize("programs", programs) <= 0.05
    summarize("  their kernel time, where it is over 2%", kernels)
    met &= summarize("functions", functions) <= 0.10
    for low, high in zip(BANDS, BANDS[1:], strict=False):
        band = [row for row in functions if low <= row.shares["retiring"] < high]
        summarize(f"  Retiring from {low:.0%}", band)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
