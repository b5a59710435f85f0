#!/usr/bin/env python3
"""Times a default `perfcast measure` beside Cachegrind, with its cache and branch simulation.

Run it with nothing else running. Memory is the peak of perfcast and the tracer together, less that
of the program alone. Exits with 1 if the geometric mean of the ratios passes a half, or any ratio
passes 1, or memory passes 500 MB, or a run takes over 1.3 times as long as with --no-findings.
"""

import os
import statistics
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple

from workloads import LISTED, Workload, options, prepare

CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def peak_below(process: int) -> float:
    """The sum of the peaks of a process's descendants, in megabytes."""
    total = 0.0
    try:
        for child in Path(f"/proc/{process}/task/{process}/children").read_text().split():
            status = Path(f"/proc/{child}/status").read_text()
            total += int(status.partition("VmHWM:")[2].partition("kB")[0] or 0) / 1024
            total += peak_below(int(child))
    except OSError:
        pass  # it has just ended
    return total


def cost(workload: Workload, prefix: list[str]) -> Cost:
    peaks, ended = [0.0], threading.Event()

    def watch() -> None:
        while not ended.wait(0.05):
            peaks.append(peak_below(os.getpid()))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    start = time.perf_counter()
    workload.run(prefix)
    seconds = time.perf_counter() - start
    ended.set()
    return Cost(seconds, max(peaks))


def main() -> int:
    parser = options(__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="the quickest of these counts")
    arguments = parser.parse_args()
    measure = [str(arguments.perfcast), "measure", "--backend", "simulated"]
    measure += ["-o", str(arguments.work / "speed.json")]
    prefixes = [[], [*measure, "--"], [*measure, "--no-findings", "--"]]
    prefixes.append([*CACHEGRIND, f"--cachegrind-out-file={arguments.work / 'cachegrind.out'}"])
    print("workload,own_seconds,seconds,cachegrind_seconds,ratio,with_findings,added_megabytes")
    ratios, findings, added = [], [], []
    for workload in prepare(arguments, LISTED["speed"]):
        rounds = [[cost(workload, prefix) for prefix in prefixes] for _ in range(arguments.rounds)]
        alone, ours, bare, theirs = map(min, zip(*rounds, strict=True))
        ratios.append(ours.seconds / theirs.seconds)
        findings.append(ours.seconds / bare.seconds)
        added.append(ours.megabytes - alone.megabytes)
        figures = alone.seconds, ours.seconds, theirs.seconds, ratios[-1], findings[-1], added[-1]
        print(workload.name, *(f"{figure:.2f}" for figure in figures), sep=",", flush=True)
    mean = statistics.geometric_mean
    for name, column in ("ratio", ratios), ("with findings", findings):
        print(
            f"{name}: geometric mean {mean(column):.2f}, worst {max(column):.2f}", file=sys.stderr
        )
    return int(mean(ratios) > 0.5 or max(ratios) > 1 or max(findings) > 1.3 or max(added) > 500)


if __name__ == "__main__":
    sys.exit(main())
