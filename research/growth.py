#!/usr/bin/env python3
"""Plots the validation side's error against the number of projects that are learned from.

usage: research/growth.py [OPTIONS] [COUNT...]

Each set of training projects holds the smaller ones, and our own kernels. The fact networks and the
compiled networks are trained afresh on it. The source network gets one epoch, so it adds little.
"""

import argparse
import re
from pathlib import Path

import matplotlib
from answers import LEVELS
from curves import STYLE
from markdown import print_table
from matplotlib.figure import Figure
from store import Json, digest, save_figures
from tool import Tool, add_options, run_main
from variants import SHIPPED

PACKAGES = Path(__file__).resolve().parent.parent / "corpus/packages"


def programs_on(side: str) -> list[str]:
    """In an order that has nothing to do with their names or their kinds."""
    names = []
    for recipe in PACKAGES.glob("*.recipe"):
        text = recipe.read_text()
        split = re.search(r"^split: (\w+)", text, re.MULTILINE)
        is_labelled_package = "\npackage:" in text and "\nworkload " in text
        if is_labelled_package and (split[1] if split else "train") == side:
            names.append(recipe.stem)
    return sorted(names, key=digest)


def score(tool: Tool, programs: list[str]) -> Json:
    chosen = tool.only(["kernels", *programs, *programs_on("validation")])
    levels = chosen.train([*SHIPPED.split(), "--epochs", "1"]).scores["levels"]
    return {level: levels[level]["all"]["model"]["absolute_error"] for level in LEVELS}


def draw(path: Path, errors: dict[int, Json]) -> None:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(5.5, 3.8), layout="constrained")
        panel = figure.subplots()
        for level, dashes in zip(LEVELS, ["--", "-"], strict=True):
            own = [each[level] for each in errors.values()]
            panel.plot(list(errors), own, label=f"-{level}", linestyle=dashes, marker="o")
        panel.set(xscale="log", xlabel="Training projects", ylabel="Error on the validation side")
        panel.set_xticks(list(errors), [str(count) for count in errors])
        panel.minorticks_off()
        panel.grid(color="#e6e6e6")
        panel.legend()
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    training = programs_on("train")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("counts", nargs="*", type=int, default=[11, 22, 44, len(training)])
    add_options(parser)
    options = parser.parse_args()
    tool = Tool.of(options)
    errors = {count: score(tool, training[:count]) for count in sorted(options.counts)}
    print_table(
        "Mean absolute error on the validation side",
        ["Projects", *(f"-{level}" for level in LEVELS)],
        ([str(count), *(f"{own[level]:.4f}" for level in LEVELS)] for count, own in errors.items()),
    )
    save_figures(options.results / "growth.json", {str(n): own for n, own in errors.items()})
    draw(options.results / "growth.svg", errors)


if __name__ == "__main__":
    run_main(main)
