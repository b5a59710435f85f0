#!/usr/bin/env python3
"""Scores a model beside the baselines: the paper's Tables 3, 4 and 6 and its Figure 7.

usage: research/compare.py --model MODEL [--side SIDE] [OPTIONS] [BASELINE...]

The split is the model's own. Baselines learn from the training side, and choose their epoch or size
on the validation side, as perfcast does. Prints Markdown, and saves the figures and the curves.
"""

import argparse
import struct
from pathlib import Path

import metrics
import numpy as np
from answers import LEVELS, SHARES, Answers, read_answers
from baselines import BASELINES, Outcome, run_baseline
from curves import draw_curves
from markdown import SUMMARY, contrast_cells, print_table, ratio_cell, summary_cells
from store import Json, save_figures
from tool import Failure, Run, Tool, add_options, run_main

SOURCE, WHOLE = "perfcast-source", "perfcast"


def count_weights(model: Path) -> int:
    """From the header that src/nn/weight_file.h describes."""
    return int(struct.unpack_from("<8sIIQ", model.read_bytes())[3])


def own_outcomes(export: Run, answers: Answers, options: argparse.Namespace) -> dict[str, Outcome]:
    """The model's size and times go with the forecast that uses all of it."""
    whole = Outcome(
        answers.forecast,
        count_weights(options.model),
        "",
        options.train_seconds,
        export.cpu_seconds,
    )
    if np.isnan(answers.features).all():
        return {SOURCE: whole}
    return {SOURCE: Outcome(answers.from_source, 0, "", None, 0), WHOLE: whole}


def score_level(answers: Answers, outcomes: dict[str, Outcome], level: int) -> dict[str, Json]:
    programs = metrics.programs_of(answers, level)
    misses = {n: metrics.misses_of(answers, own.predicted, level) for n, own in outcomes.items()}
    return {
        name: metrics.summary(own)
        | {
            "ratio_to_mean": metrics.ratio(own, misses["mean"], programs),
            "categories": metrics.by_category(own),
            "curve": [metrics.accuracy(own, percent) for percent in metrics.CURVE],
            "against": {
                ours: metrics.contrast(own, misses[ours], programs)
                for ours in (SOURCE, WHOLE)
                if ours in misses and ours != name
            },
        }
        for name, own in misses.items()
    }


def print_level(level: str, extent: Json, scores: dict[str, Json]) -> None:
    print_table(
        "-{}: {functions} functions of {programs} programs".format(level, **extent),
        ["Predictor", *SUMMARY, "Ratio to the mean (95%)"],
        (
            [name, *summary_cells(own), ratio_cell(own["ratio_to_mean"])]
            for name, own in scores.items()
        ),
    )
    print_table(
        f"-{level} by category: {' / '.join(SUMMARY)}",
        ["Predictor", *SHARES.values()],
        (
            [name, *(" / ".join(summary_cells(own["categories"][share])) for share in SHARES)]
            for name, own in scores.items()
        ),
    )
    ours = [name for name in (SOURCE, WHOLE) if name in scores]
    print_table(
        f"-{level} against perfcast: a ratio above 1 favours perfcast",
        ["Predictor", *(head for o in ours for head in (f"Ratio to {o} (95%)", "Wilcoxon p"))],
        (
            [name, *(cell for o in ours for cell in contrast_cells(own["against"].get(o)))]
            for name, own in scores.items()
        ),
    )


def costs_of(outcomes: dict[str, Outcome], functions: int) -> dict[str, Json]:
    return {
        name: {
            "size": own.size,
            "train_seconds": own.train_seconds,
            "predict_seconds": own.predict_seconds,
            "milliseconds_a_function": 1000 * own.predict_seconds / functions,
            "choices": own.choices,
        }
        for name, own in outcomes.items()
        if own.size > 0
    }


def print_costs(costs: dict[str, Json]) -> None:
    print_table(
        "CPU time",
        ["Predictor", "Weights or nodes", "Train, s", "Predict, s", "A function, ms", "Chosen"],
        (
            [
                name,
                f"{own['size']:,}",
                "" if own["train_seconds"] is None else f"{own['train_seconds']:.1f}",
                f"{own['predict_seconds']:.2f}",
                f"{own['milliseconds_a_function']:.2f}",
                own["choices"],
            ]
            for name, own in costs.items()
        ),
    )
    print("perfcast's time to predict is all of `perfcast eval`, which reads and parses the files,")
    print("and forecasts idle functions too. The baselines start from tokens and features.")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("names", nargs="*", metavar="BASELINE", help=f"{', '.join(BASELINES)} (default: all)")
    add("--model", type=Path, required=True)
    add("--side", choices=["validation", "test"], default="validation")
    add("--source-only", action="store_true", help="leave out all that needs a compiler")
    add("--train-seconds", type=float, help="the CPU time that the model took, for the table")
    add_options(parser)
    options = parser.parse_args()
    if unknown := set(options.names) - set(BASELINES):
        parser.error(f"no baseline is called {min(unknown)}; there are {', '.join(BASELINES)}")
    return options


def main() -> None:
    options = parse_options()
    tool = Tool.of(options)
    exports = {
        side: tool.export(options.model, side, options.source_only)
        for side in dict.fromkeys(["train", "validation", options.side])
    }
    sides = {side: read_answers(export.path) for side, export in exports.items()}
    if not all(own.labelled(n).any() for own in sides.values() for n in range(len(LEVELS))):
        raise Failure("each side needs labels at both levels")
    train, scored, export = sides["train"], sides[options.side], exports[options.side]

    outcomes = {
        name: run_baseline(name, tool.work, train, sides["validation"], scored)
        for name, baseline in BASELINES.items()
        if name in ["mean", *(options.names or BASELINES)]
        and ("features" not in baseline.reads or np.isfinite(train.features).any())
    } | own_outcomes(export, scored, options)

    figures = {key: export.scores[key] for key in ("split", "side", "cpu", "label_origin")}
    figures |= {"labels": tool.labels, "training_functions": len(train)}
    print("## The {split} split, {side} side: {label_origin} labels for {cpu}\n".format(**figures))
    curves = {}
    for number, level in enumerate(LEVELS):
        programs = metrics.programs_of(scored, number)
        figures[level] = {"functions": len(programs), "programs": len(set(programs))}
        scores = score_level(scored, outcomes, number)
        print_level(level, figures[level], scores)
        figures |= {f"{level} {name}": own for name, own in scores.items()}
        curves[level] = {name: own["curve"] for name, own in scores.items()}
    figures["costs"] = costs_of(outcomes, len(scored))
    print_costs(figures["costs"])

    path = options.results / "{split}-{side}.json".format(**figures)
    save_figures(path, figures)
    draw_curves(path.with_suffix(".svg"), curves)


if __name__ == "__main__":
    run_main(main)
