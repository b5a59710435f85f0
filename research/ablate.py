#!/usr/bin/env python3
"""Trains the variants of variants.py, and compares each with the first of its group.

usage: research/ablate.py [--model MODEL] [--embeddings DIR] [--list] [OPTIONS] [NAME...]

A NAME is a variant or a group; the default is all. What is trained already is not trained again,
and stays in its group's table. All scores are of the validation side. Prints Markdown, and saves
each group's figures. A variant that fails does not stop the others.
"""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

import metrics
from answers import LEVELS, Answers, read_answers
from markdown import SUMMARY, contrast_cells, print_table, ratio_cell, summary_cells
from store import Json, save_figures
from tool import Failure, Run, Tool, add_options, note, run_main
from variants import GROUPS, Group


class Trained(NamedTuple):
    run: Run
    steps: int
    answers: Answers | None  # None if there is nothing to compare it with


def arguments_of(group: Group, name: str) -> list[str]:
    return f"{group.common} {group.variants[name]}".split()


def filled(arguments: list[str], options: argparse.Namespace) -> list[str]:
    paths = {"{model}": options.model, "{embeddings}": options.embeddings}
    for word in arguments:
        if word in paths and not paths[word]:
            raise Failure(f"it needs --{word.strip('{}')}")
    return [str(paths.get(word, word)) for word in arguments]


def train(tool: Tool, arguments: list[str], is_compared: bool) -> Trained:
    run, numbers = tool.train(arguments), tool.settings(arguments)[0]
    per_step = numbers["--batch"] * numbers["--accumulation"]
    epochs = run.progress()[-1][0] if run.progress() else 0
    steps = round(epochs * math.ceil(run.networks()[-1][1] / per_step))
    if not is_compared:
        return Trained(run, steps, None)
    export = tool.export(run.path, "validation", "--source-only" in arguments)
    return Trained(run, steps, read_answers(export.path))


def level_figures(own: Trained, reference: Trained, number: int) -> Json:
    scores = own.run.scores["levels"][LEVELS[number]]
    figures = {key: scores["all"]["model"][key] for key in ("absolute_error", "acc_5", "acc_10")}
    figures["functions"] = scores["all"]["functions"]
    figures["ratio_to_mean"] = [scores["ratio_to_mean"], *scores["ratio_to_mean_interval"]]
    figures["lines"] = scores["lines"]["trained"]
    if own.answers and reference.answers and own is not reference:
        if own.answers.hashes != reference.answers.hashes:
            raise Failure("variants of one group were scored on different functions")
        ours, theirs = (
            metrics.misses_of(answers, answers.forecast, number)
            for answers in (own.answers, reference.answers)
        )
        programs = metrics.programs_of(own.answers, number)
        figures["against"] = metrics.contrast(ours, theirs, programs)
    return figures


def figures_of(own: Trained, reference: Trained, arguments: list[str]) -> Json:
    return {
        "arguments": " ".join(arguments),
        "weights": sum(weights for weights, _ in own.run.networks()),
        "steps": own.steps,
        "cpu_seconds": own.run.cpu_seconds,
        "resumed": own.run.was_resumed(),
        "progress": own.run.progress(),
        "levels": {
            level: level_figures(own, reference, number)
            for number, level in enumerate(LEVELS)
            if level in own.run.scores["levels"]
        },
    }


def cost_cells(own: Json) -> list[str]:
    epochs, losses, errors = zip(*own["progress"] or [[math.nan] * 3], strict=True)
    return [
        f"{own['weights']:,}",
        str(own["steps"]),
        f"{losses[0]:.3f} to {losses[-1]:.3f}",
        f"{min(errors):.4f} at {epochs[errors.index(min(errors))]:g}",
        f"{own['cpu_seconds']:.0f}" + " since a checkpoint" * own["resumed"],
    ]


def print_scores(title: str, figures: dict[str, Json]) -> None:
    reference = next(iter(figures))
    for level, first in figures[reference]["levels"].items():
        scores = {name: own["levels"][level] for name, own in figures.items()}
        print_table(
            f"{title}, -{level}: {first['functions']} validation functions",
            ["Variant", *SUMMARY, "Ratio to the mean", f"Ratio to {reference}", "Wilcoxon p"],
            (
                [name, *summary_cells(own), ratio_cell(own["ratio_to_mean"])]
                + contrast_cells(own.get("against"))
                for name, own in scores.items()
            ),
        )


def print_training(title: str, figures: dict[str, Json]) -> None:
    print_table(
        f"{title}: training",
        ["Variant", "Weights", "Steps", "Loss", "Least error of one network, and epoch", "CPU, s"],
        ([name, *cost_cells(own)] for name, own in figures.items()),
    )


def run_group(title: str, tool: Tool, options: argparse.Namespace) -> list[str]:
    """Returns the variants that failed."""
    group = GROUPS[title]
    reference = next(iter(group.variants))
    wanted = [name for name in group.variants if {name, title} & set(options.names or GROUPS)]
    if not wanted:
        return []
    tool = tool.only(group.programs) if group.programs else tool
    trained, failed = {}, []
    for name in group.variants:
        is_wanted = name in (reference, *wanted)
        try:
            arguments = filled(arguments_of(group, name), options)
            if is_wanted or tool.has_trained(arguments):
                trained[name] = train(tool, arguments, len(group.variants) > 1)
        except Failure as failure:
            note(f"{name} is left out: {failure}")
            failed += [name] * is_wanted
        if reference not in trained:
            return failed
    figures = {
        name: figures_of(own, trained[reference], arguments_of(group, name))
        for name, own in trained.items()
    }
    if len(group.variants) > 1:
        print_scores(title, figures)
    print_training(title, figures)
    save_figures(options.results / f"variants-{title}.json", {"labels": tool.labels, **figures})
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help="a variant or a group")
    parser.add_argument("--model", type=Path, help="the teacher, and the kept source networks")
    parser.add_argument("--embeddings", type=Path, help="the folder of fetch_embeddings.py")
    parser.add_argument("--list", action="store_true", help="print the variants, and train none")
    add_options(parser)
    options = parser.parse_args()
    variants = {name: title for title, group in GROUPS.items() for name in group.variants}
    if unknown := set(options.names) - {*GROUPS, *variants}:
        parser.error(f"no variant or group is called {min(unknown)}; see --list")
    if options.list:
        for name, title in variants.items():
            print(f"{title:9}{name:20}", *arguments_of(GROUPS[title], name))
        return
    tool = Tool.of(options)
    if failed := [name for title in GROUPS for name in run_group(title, tool, options)]:
        raise Failure(f"not trained: {', '.join(failed)}")


if __name__ == "__main__":
    run_main(main)
