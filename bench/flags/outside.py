#!/usr/bin/env python3
"""Scores the shipped advisor on an outside suite, and plots each program's spread.

The manifest is a corpus folder outside this repository, with a recipe for the suite in packages/.
The times are kept in its data/, so a stopped run goes on. Needs the packages of requirements.txt.
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt  # type: ignore[import-not-found]

ROOT = Path(__file__).resolve().parents[2]
MARKS = [
    ("all_eight", "All eight flags (unsafe math)", "x", "#7f7f7f"),
    ("O3", "-O3", "|", "#0072b2"),
    ("best_fixed", "Best fixed set", "s", "#009e73"),
    ("model", "perfcast flags", "o", "#d55e00"),
]


def plot(group: dict[str, Any], path: Path) -> None:
    programs = sorted(group["programs"], key=lambda program: program["fastest"])
    rows = range(len(programs))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "text.parse_math": False})
    figure, axes = plt.subplots(figsize=(8, 1.2 + 0.22 * len(programs)), layout="constrained")
    ends = [[program[end] for program in programs] for end in ("slowest", "fastest")]
    axes.hlines(rows, *ends, color="#d9d9d9", linewidth=6, label="All the safe sets", zorder=1)
    for key, label, marker, colour in MARKS:
        speedups = [program["speedups"][key] for program in programs]
        fill = "none" if marker == "s" else colour
        axes.plot(
            speedups, rows, marker, color=colour, mfc=fill, label=label, ms=5 + 3 * (key != "model")
        )
    axes.axvline(1, color="black", linewidth=0.6)
    axes.set_xscale("log")
    ticks = [
        tick
        for tick in (0.25, 0.5, 0.7, 1, 1.5, 2, 3, 5, 8)
        if min(ends[0]) <= tick <= 1.2 * max(ends[1])
    ]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.minorticks_off()
    axes.set_yticks(rows, [program["name"].split("/")[-1] for program in programs])
    axes.set_xlabel("Measured speed against -O2")
    figure.legend(loc="outside upper center", ncols=3)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--plot", type=Path, default=Path("spread.svg"))
    options = parser.parse_args()
    folders = ["--corpus", options.manifest, "--data", options.manifest / "data"]
    subprocess.run([options.perfcast, "collect", "--sweep", "advisor", *folders], check=True)
    score = [options.perfcast, "eval", "--flags", "advisor", *folders]
    score += ["--model", ROOT / "models/flags.model"]
    subprocess.run(score, check=True)
    scores = json.loads(subprocess.check_output([*score, "--format", "json"]))
    plot(scores["speedups"][0], options.plot)


if __name__ == "__main__":
    main()
