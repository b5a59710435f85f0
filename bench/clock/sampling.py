#!/usr/bin/env python3
"""Compares a default run with the full simulation, and gives the rate of that.

A gap is the largest difference in a share, in points: in the total, or in any function with 5% of
the cycles. Full results are kept in the work folder, for the same perfcast. Exits with 1 if a
total's gap passes 2 points.
"""

import argparse
import hashlib
import json
import sys
import time
from typing import Any

from workloads import LISTED, Workload, options, prepare


def simulate(arguments: argparse.Namespace, workload: Workload, *extra: str) -> dict[str, Any]:
    report = arguments.work / f"sampling-{workload.name.replace('/', '-')}.json"
    measure = [str(arguments.perfcast), "measure", "--backend", "simulated", "--no-inline"]
    start = time.perf_counter()
    workload.run([*measure, *extra, "-o", str(report), "--"])
    result: dict[str, Any] = json.loads(report.read_text())
    return result | {"seconds": time.perf_counter() - start}


def simulate_in_full(arguments: argparse.Namespace, workload: Workload) -> dict[str, Any]:
    key = hashlib.sha256(arguments.perfcast.read_bytes() + workload.name.encode()).hexdigest()
    saved = arguments.work / f"full-{key[:16]}.json"
    if not saved.exists():
        saved.write_text(json.dumps(simulate(arguments, workload, "--full")))
    result: dict[str, Any] = json.loads(saved.read_text())
    return result


def gap(one: dict[str, Any], other: dict[str, Any]) -> float:
    return float(max(100 * abs(one["shares"][key] - other["shares"][key]) for key in one["shares"]))


def function_gap(result: dict[str, Any], other: dict[str, Any]) -> float:
    others = {(function["name"], function["object"]): function for function in other["functions"]}
    return max(
        gap(function, others[function["name"], function["object"]])
        for function in result["functions"]
        if function["cycles"] >= 0.05 * result["total"]["cycles"]
    )


def main() -> int:
    arguments = options(__doc__).parse_args()
    print("workload,instructions,millions_a_second,total_gap,function_gap,cycle_error,kernel_error")
    met = True
    for workload in prepare(arguments, LISTED["sampling"]):
        full, sample = simulate_in_full(arguments, workload), simulate(arguments, workload)
        whole, part = full["total"], sample["total"]
        rate = whole["instructions"] / full["seconds"] / 1e6
        figures = [
            f"{figure:.1f}" for figure in (rate, gap(whole, part), function_gap(full, sample))
        ]
        figures += [f"{part[key] / whole[key] - 1:+.3f}" for key in ("cycles", "kernel_cycles")]
        print(workload.name, whole["instructions"], *figures, sep=",", flush=True)
        met &= gap(whole, part) <= 2
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
