#!/usr/bin/env python3
"""Fails if `explain` or `diff` scores under its floor on the pairs, or gives a backwards verdict.

CI runs it. It times nothing, so the machine does not matter, and it leaves the held-out pairs
alone. The floors are today's scores with GCC 12: raise them when the scores rise.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pairs import HERE, ROOT, Pair, list_pairs
from score import LEAST_SPEEDUP, score_perfcast, speedup

FLOORS = {
    "development": {"named": 21, "right": 20, "gone": 21, "in range": 13},
    "validation": {"named": 26, "right": 21, "gone": 24, "in range": 14},
    "second_validation": {"named": 47, "right": 45, "gone": 44, "in range": 33},
}
RESULTS = json.loads((HERE / "results.json").read_text())


def timed(pair: Pair) -> float:
    return speedup(RESULTS[pair.name]["seconds"])


def check_set(command: list[str], name: str, work: Path) -> list[str]:
    """Prints the set's scores, and returns its faults."""
    pairs = [pair for pair in list_pairs(work, [f"{name}/*"]) if timed(pair) >= LEAST_SPEEDUP]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        scores = pool.map(lambda pair: score_perfcast(command, pair, timed(pair))[0], pairs)
    marks: dict[str, Counter[str]] = dict(zip((p.path.stem for p in pairs), scores, strict=True))
    faults = [f"{name}/{pair}: diff is backwards" for pair in marks if marks[pair]["backwards"]]
    for key, floor in FLOORS[name].items():
        missed = [pair for pair in marks if not marks[pair][key]]
        score = len(marks) - len(missed)
        line = f"{name}: {key} {score} of {len(marks)}, floor {floor}"
        print(line, flush=True)
        if score < floor:
            faults.append(f"{line}; it misses {' '.join(missed)}")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perfcast", default=str(ROOT / "build/perfcast"))
    command = [parser.parse_args().perfcast, "--cc", "gcc-12", "--cpu", "skylake-server"]
    with tempfile.TemporaryDirectory() as work:
        faults = [fault for name in FLOORS for fault in check_set(command, name, Path(work))]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
