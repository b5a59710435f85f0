#!/usr/bin/env python3
"""Scores the forecast of functions that one input does not reach and another does.

usage: research/second_input.py --model MODEL [--side SIDE] [OPTIONS]

Beside the plain forecast stands one that is corrected by the first input's run: it moves by the
mean of that run's residuals, with most weight on the functions whose forecasts are like its own.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from answers import LEVELS, SHARES, Answers, Floats, read_answers
from markdown import print_table
from tool import Tool, add_options, run_main

# Chosen on the validation side. The first is a distance between forecasts, and the second is how
# many functions just like it would take a forecast half of the way.
LIKENESS, CAUTION = 0.2, 10.0

Shares = dict[str, Floats]  # by function's hash


def workloads_of(data: Path, program: str, level: str, known: Shares) -> list[Shares]:
    workloads: dict[str, Shares] = defaultdict(dict)
    for line in (data / f"labels/{program}.{level}.jsonl").read_text().splitlines()[1:]:
        label = json.loads(line)
        if label["hash"] in known:
            shares = np.array([label["shares"][share] for share in SHARES])
            workloads[label["workload"]][label["hash"]] = shares
    return list(workloads.values())


def corrected(forecast: Floats, run: Shares, forecasts: Shares) -> Floats:
    others = np.array([forecasts[function] for function in run])
    weights = np.exp(-abs(others - forecast).sum(1) / LIKENESS)
    shift = weights @ (np.array(list(run.values())) - others) / (weights.sum() + CAUTION)
    amounts = np.maximum(forecast + shift, 0)
    shares: Floats = amounts / amounts.sum()
    return shares


def list_cases(data: Path, answers: Answers, level: int) -> Iterator[tuple[float, Floats]]:
    """Each case's weight, and its label, its forecast and its corrected forecast."""
    for program in sorted(set(answers.programs)):
        forecasts = {
            answers.hashes[i]: answers.forecast[i, level]
            for i in np.flatnonzero(answers.labelled(level))
            if answers.programs[i] == program
        }
        workloads = workloads_of(data, program, LEVELS[level], forecasts)
        for first in workloads:
            for function, label in (item for second in workloads for item in second.items()):
                if function not in first:
                    own = forecasts[function]
                    rows = [label, own, corrected(own, first, forecasts)]
                    yield 1 / (len(workloads) - 1), np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--side", choices=["validation", "test"], default="validation")
    add_options(parser)
    options = parser.parse_args()
    tool = Tool.of(options)
    train, scored = (
        read_answers(tool.export(options.model, side, False).path)
        for side in ("train", options.side)
    )
    rows = []
    for level, name in enumerate(LEVELS):
        weights, cases = zip(*list_cases(tool.data, scored, level), strict=True)
        labels, plain, moved = np.array(cases).transpose(1, 0, 2)
        mean, *errors = (
            np.average(abs(guess - labels).mean(1), weights=weights)
            for guess in (np.nanmean(train.labels[:, level], 0), plain, moved)
        )
        rows.append([f"-{name}", str(len(cases)), *(f"{error / mean:.3f}" for error in errors)])
    heads = ["Level", "Cases", "The forecast", "Corrected by the run"]
    print_table("Error relative to the mean predictor", heads, rows)


if __name__ == "__main__":
    run_main(main)
