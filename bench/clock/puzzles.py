#!/usr/bin/env python3
"""Simulates pairs of programs, and compares each pair's ratio of cycles with a timed one.

FOLDER has a folder for each pair, with slow.c and fast.c, and expected.tsv, whose columns `case`
and `timed` give the ratio of their CPU times. With --native the ratios are timed here instead.
Exits with 1 if a pair is ranked wrongly, or under five in six are within 1.5 times.
"""

import argparse
import csv
import json
import sys
from pathlib import Path

from workloads import Workload, absolute, compile_once, options, time_once

LEAST_DIFFERENCE = 1.05  # at which `perfcast diff` gives a verdict


def build(arguments: argparse.Namespace, case: str, side: str) -> Workload:
    program = arguments.work / "puzzles" / f"{case}-{side}"
    program.parent.mkdir(parents=True, exist_ok=True)
    compile_once(arguments.folder / case / f"{side}.c", program)
    return Workload(program.name, program.parent, [str(program)])


def simulate(arguments: argparse.Namespace, workload: Workload) -> float:
    report = workload.folder / f"{workload.name}.json"
    measure = [str(arguments.perfcast), "measure", "--cpu", arguments.cpu, "-o", str(report), "--"]
    workload.run(measure)
    total = json.loads(report.read_text())["total"]
    return float(total["cycles"] + total["kernel_cycles"])


def time_ratio(work: Path, slow: Workload, fast: Workload) -> float:
    cycles = [time_once(work, workload) for workload in (slow, fast) * 5]
    return min(cycles[0::2]) / min(cycles[1::2])


def main() -> int:
    parser = options(__doc__)
    parser.add_argument("folder", type=absolute)
    parser.add_argument("--cpu", default="skylake-server", help="the table (default: %(default)s)")
    parser.add_argument("--native", action="store_true", help="time the pairs on this machine")
    arguments = parser.parse_args()
    with (arguments.folder / "expected.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    rows = [row for row in rows if row["case"].startswith(tuple(arguments.only or [""]))]
    ranked = close = 0
    for row in rows:
        slow, fast = (build(arguments, row["case"], side) for side in ("slow", "fast"))
        timed = time_ratio(arguments.work, slow, fast) if arguments.native else float(row["timed"])
        simulated = simulate(arguments, slow) / simulate(arguments, fast)
        ranked += (simulated >= LEAST_DIFFERENCE) == (timed >= LEAST_DIFFERENCE)
        close += 1 / 1.5 <= simulated / timed <= 1.5
        print(f"{row['case']:20} timed {timed:5.2f}  simulated {simulated:5.2f}", flush=True)
    print(f"of {len(rows)}: {ranked} ranked rightly, {close} within 1.5 times")
    return int(ranked < len(rows) or 6 * close < 5 * len(rows))


if __name__ == "__main__":
    sys.exit(main())
