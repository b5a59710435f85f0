#!/usr/bin/env python3
"""Searches one basis's settings with Optuna, for the least error on the validation side.

usage: research/search.py source|compiled [--model MODEL] [--trials N] [--fixed ARGUMENTS] [OPTIONS]

The first trial is the defaults. A setting in --fixed goes to every trial and is not searched. The
same command resumes, or adds trials if N is raised, and tries what one unbroken run would have.
The best trial's error flatters it, since it was chosen on the same functions.
"""

import argparse
import shlex
from pathlib import Path
from typing import NamedTuple

import optuna
from markdown import print_table
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState
from store import Json, save_figures
from tool import Failure, Tool, add_options, note, run_main


class Range(NamedTuple):
    least: float
    most: float
    step: float | None = None  # None for a logarithmic scale


SPACES = {
    "source": {
        "--width": Range(32, 96, 16),
        "--layers": Range(1, 3, 1),
        "--steps": Range(1, 4, 1),
        "--dropout": Range(0, 0.5, 0.05),
        "--token-dropout": Range(0, 0.9, 0.05),
        "--learning-rate": Range(5e-4, 2e-2),
        "--weight-decay": Range(5e-3, 0.5),
    },
    "compiled": {
        "--compiled-width": Range(32, 96, 16),
        "--compiled-layers": Range(1, 2, 1),
        "--compiled-steps": Range(1, 3, 1),
        "--compiled-dropout": Range(0, 0.4, 0.05),
        "--compiled-symbol-dropout": Range(0, 0.7, 0.05),
        "--compiled-number-dropout": Range(0, 0.5, 0.05),
        "--compiled-learning-rate": Range(5e-4, 2e-2),
        "--compiled-weight-decay": Range(5e-3, 0.5),
    },
}
RANDOM_TRIALS = 5  # with the defaults, before TPE takes over
FINISHED = (TrialState.COMPLETE, TrialState.PRUNED)


def suggest(trial: optuna.Trial, space: dict[str, Range]) -> list[str]:
    arguments = []
    for name, (least, most, step) in space.items():
        value = trial.suggest_float(name, least, most, step=step, log=step is None)
        arguments += [name, f"{value:.3g}"]
    return arguments


def open_study(folder: Path, defaults: dict[str, float]) -> optuna.Study:
    """A trial that was cut short is queued again, and goes on from its checkpoint."""
    folder.mkdir(parents=True, exist_ok=True)
    storage = optuna.storages.JournalStorage(JournalFileBackend(str(folder / "journal.log")))
    study = optuna.create_study(storage=storage, study_name="search", load_if_exists=True)
    if not study.trials:
        study.enqueue_trial(defaults)
    for trial in study.get_trials(states=[TrialState.RUNNING]):
        study.tell(trial.number, state=TrialState.FAIL)
        study.enqueue_trial(trial.params)
    return study


def run_trial(study: optuna.Study, tool: Tool, space: dict[str, Range], fixed: list[str]) -> None:
    """A trial that diverges counts as pruned, which TPE steers away from."""
    trial = study.ask()
    arguments = suggest(trial, space)
    trial.set_user_attr("arguments", arguments)
    try:
        run = tool.train([*fixed, *arguments])
    except Failure as failure:
        if "diverged" not in str(failure):
            raise
        study.tell(trial, state=TrialState.PRUNED)
        return
    trial.set_user_attr("cpu_seconds", run.cpu_seconds)
    study.tell(trial, run.error())
    note(f"validation error {run.error():.4f}")


def figures_of(trial: optuna.trial.FrozenTrial) -> Json:
    arguments = trial.user_attrs["arguments"]
    return {
        "settings": dict(zip(arguments[::2], map(float, arguments[1::2]), strict=True)),
        "error": trial.value,
        "cpu_seconds": trial.user_attrs.get("cpu_seconds"),
    }


def print_trials(basis: str, space: dict[str, Range], trials: list[Json]) -> None:
    heads = [name.removeprefix("--").removeprefix("compiled-") for name in space]
    ranked = sorted(enumerate(trials, 1), key=lambda pair: pair[1]["error"] or 1)
    print_table(
        f"Settings of the {basis} basis; trial 1 is the defaults",
        ["Trial", *heads, "Validation error", "CPU, s"],
        (
            [str(number), *(f"{value:g}" for value in own["settings"].values())]
            + (
                [f"{own['error']:.4f}", f"{own['cpu_seconds']:.0f}"]
                if own["error"] is not None
                else ["diverged", ""]
            )
            for number, own in ranked
        ),
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("basis", choices=list(SPACES))
    add("--model", type=Path, help="whose source networks are kept, for the compiled basis")
    add("--trials", type=int, default=12, help="in all (default: %(default)s)")
    add("--fixed", default="", help="more arguments of `perfcast train`, as --fixed='--epochs 4'")
    add("--seed", type=int, default=1, help="of the search")
    add_options(parser)
    options = parser.parse_args()
    if options.basis == "compiled" and not options.model:
        parser.error("the compiled basis needs --model")
    return options


def main() -> None:
    options = parse_options()
    tool = Tool.of(options)
    fixed = ["--source-only"] if options.basis == "source" else ["--keep-source", options.model]
    fixed = [*map(str, fixed), *shlex.split(options.fixed)]
    space = {name: own for name, own in SPACES[options.basis].items() if name not in fixed}

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    name = tool.training_folder([*fixed, repr(space), f"seed {options.seed}"]).name
    study = open_study(tool.work / "searches" / name, {key: tool.defaults[key] for key in space})
    while (done := len(study.get_trials(states=FINISHED))) < options.trials:
        seed = options.seed * 100_000 + done
        study.sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed)
        run_trial(study, tool, space, fixed)

    trials = [figures_of(trial) for trial in study.get_trials(states=FINISHED)]
    print_trials(options.basis, space, trials)
    figures: Json = {"labels": tool.labels, "fixed": options.fixed, "seed": options.seed}
    figures |= {f"trial {number}": own for number, own in enumerate(trials, 1)}
    save_figures(options.results / f"search-{options.basis}.json", figures)


if __name__ == "__main__":
    run_main(main)
