#!/usr/bin/env python3
"""Prints what each set of flags did in a sweep, as a Markdown table, and how noisy the sweep was.

It reads the files that `perfcast collect --sweep` wrote into one folder, such as
data/timings/screen. A file with several programs is taken to be a suite of kernels.
"""

import argparse
import json
import math
import statistics
from pathlib import Path
from typing import Any

NOTABLE = math.log(1.03)


def gain(sweep: dict[str, Any], number: int) -> float | None:
    """The logarithm of a binary's speed-up over the first, by their median cycles."""

    def median(binary: dict[str, Any]) -> float:
        rates = binary.get("mhz") or [1] * len(binary["us"])
        return float(
            statistics.median(t * max(r, 1) for t, r in zip(binary["us"], rates, strict=True))
        )

    binaries = sweep["binaries"]
    return (
        math.log(median(binaries[0]) / median(binaries[number])) if binaries[number]["us"] else None
    )


def cell(gains: list[float]) -> str:
    if not gains:
        return "-"
    faster = sum(value > NOTABLE for value in gains)
    slower = sum(value < -NOTABLE for value in gains)
    return f"{math.expm1(statistics.mean(gains)):+.1%} ({faster}, {slower})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    gains: dict[str, tuple[list[float], list[float]]] = {}
    controls: tuple[list[float], list[float]] = ([], [])
    for path in sorted(parser.parse_args().folder.glob("*.jsonl")):
        header, *sweeps = map(json.loads, path.read_text().splitlines())
        domain = len(sweeps) == 1
        for sweep in sweeps:
            controls[domain].append(abs(gain(sweep, 1) or 0))
            for flags, number in zip(header["sets"], sweep["binary_of_set"], strict=True):
                if (value := gain(sweep, number)) is not None:
                    gains.setdefault(flags, ([], []))[domain].append(value)
    print(
        f"| Flags | {len(controls[0])} kernels | {len(controls[1])} applications |\n|---|--:|--:|"
    )
    for flags, (kernels, applications) in gains.items():
        print(f"| `{flags}` | {cell(kernels)} | {cell(applications)} |")
    for name, errors in zip(("kernels", "applications"), controls, strict=True):
        if errors:
            middle = statistics.median(errors)
            print(f"\nA/A control, {name}: median {middle:.1%}, worst {max(errors):.1%}")


if __name__ == "__main__":
    main()
