"""Runs `perfcast train` and `perfcast eval`, each once for the same settings and labels."""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from store import RESULTS, Json, cached, digest

DEFAULT = re.compile(r"^ +(--[\w-]+) N .*\(default: (\S+)\)$", re.MULTILINE)
NETWORK = re.compile(r"(\d+) weights, (\d+) graphs")
PROGRESS = re.compile(r"^epoch +(\S+) +loss (\S+) +validation error (\S+)", re.MULTILINE)


class Failure(Exception):
    """What stops a run, in words for the user."""


class Run(NamedTuple):
    path: Path  # of the model or the export
    scores: Json
    cpu_seconds: float
    log: str

    def error(self) -> float:
        """The AbsoluteError over both levels."""
        groups = [level["all"] for level in self.scores["levels"].values()]
        total = sum(group["model"]["absolute_error"] * group["functions"] for group in groups)
        return float(total / sum(group["functions"] for group in groups))

    def networks(self) -> list[tuple[int, int]]:
        """The weights and the training graphs of each network that was fitted."""
        return [(int(weights), int(graphs)) for weights, graphs in NETWORK.findall(self.log)]

    def progress(self) -> list[list[float]]:
        """The epoch, the training loss and the validation error, at each validation."""
        return [[*map(float, found)] for found in PROGRESS.findall(self.log)]

    def was_resumed(self) -> bool:
        """If so, its time and its progress are only those since the checkpoint."""
        return "found the checkpoint" in self.log


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--perfcast", default="build/perfcast", help="the program (default: %(default)s)")
    add("--data", type=Path, default=Path("data"), help="where the labels are")
    add("--work", type=Path, default=Path(".cache/research"), help="where runs are kept, to resume")
    add("--builds", type=Path, help="perfcast's own --work, for its downloads and builds")
    add("--results", type=Path, default=RESULTS, help="where the figures go")
    add("--jobs", type=int, default=1, help="perfcast's threads")


def run_main(main: Callable[[], None]) -> None:
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(f"error: {failure}")


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def content_of(word: str) -> str:
    """The digest of the file that an argument names, or else the argument itself."""
    return digest(Path(word).read_bytes()) if os.path.isfile(word) else word


@dataclass(frozen=True)
class Tool:
    program: str
    data: Path
    work: Path
    builds: Path | None
    jobs: int

    @staticmethod
    def of(options: argparse.Namespace) -> "Tool":
        if not shutil.which(options.perfcast):
            raise Failure(f"cannot run {options.perfcast}; run `make`, or name it with --perfcast")
        return Tool(options.perfcast, options.data, options.work, options.builds, options.jobs)

    @cached_property
    def defaults(self) -> dict[str, float]:
        """The default of each numeric option of `perfcast train`."""
        text = subprocess.check_output([self.program, "train", "--help"], text=True)
        return {name: float(value) for name, value in DEFAULT.findall(text) if name != "--jobs"}

    @cached_property
    def labels(self) -> str:
        files = sorted(self.data.glob("labels/*.jsonl"))
        if not files:
            raise Failure(f"no labels in {self.data}; run `perfcast collect`, or give --data")
        return digest(*(file.read_bytes() for file in files))

    def only(self, programs: Sequence[str]) -> "Tool":
        """The same, with the labels of just these programs."""
        data = self.work / f"data-{digest(self.labels, programs)}"
        (data / "labels").mkdir(parents=True, exist_ok=True)
        for program in programs:
            files = list(self.data.glob(f"labels/{program}.O[02].*"))
            if not files:
                raise Failure(f"no labels of {program} in {self.data}")
            for file in files:
                shutil.copy(file, data / "labels")
        return Tool(self.program, data, self.work, self.builds, self.jobs)

    def settings(self, arguments: Sequence[str]) -> tuple[dict[str, float], list[str]]:
        """The value of each number that bears on this training, and the other arguments."""
        numbers, others = dict(self.defaults), []
        words = iter(arguments)
        for word in words:
            if word in numbers:
                numbers[word] = float(next(words, "nan"))
            else:
                others.append(word)
        if "--source-only" in others:
            unused = re.compile("--(compiled-|fact-|alone)").match
            numbers = {name: value for name, value in numbers.items() if not unused(name)}
        return numbers, others

    def training_folder(self, arguments: Sequence[str]) -> Path:
        numbers, others = self.settings(arguments)
        return self.work / "models" / digest(self.labels, numbers, [*map(content_of, others)])

    def has_trained(self, arguments: Sequence[str]) -> bool:
        return (self.training_folder(arguments) / "run.pickle").exists()

    def train(self, arguments: Sequence[str]) -> Run:
        model = self.training_folder(arguments) / "trained.model"
        return self.run(["train", *arguments, "-o", str(model)], model)

    def export(self, model: Path, side: str, source_only: bool) -> Run:
        key = digest(self.labels, model.read_bytes(), source_only)
        path = self.work / "exports" / f"{key}-{side}" / "answers.jsonl"
        arguments = ["eval", "--model", str(model), "--side", side, "--export", str(path)]
        return self.run(arguments + ["--source-only"] * source_only, path)

    def run(self, arguments: list[str], product: Path) -> Run:
        kept = cached(product.with_name("run.pickle"), lambda: self.execute(arguments, product))
        return kept._replace(path=product)

    def execute(self, arguments: list[str], product: Path) -> Run:
        command = [self.program, *arguments, "--data", str(self.data), "--jobs", str(self.jobs)]
        command += ["--format", "json", *(["--work", str(self.builds)] if self.builds else [])]
        note(shlex.join(command))
        product.parent.mkdir(parents=True, exist_ok=True)
        log = product.with_name("log.txt")
        before = os.times()
        with log.open("w") as errors:
            done = subprocess.run(command, stdout=subprocess.PIPE, stderr=errors, check=False)
        after, text = os.times(), log.read_text(errors="replace")
        if done.returncode != 0:
            last = "\n".join(text.splitlines()[-3:])
            raise Failure(f"`perfcast {arguments[0]}` ended with {done.returncode}:\n{last}")
        if "paused at the time limit" in text:
            raise Failure("training paused at its time limit; the same command goes on from there")
        seconds = after.children_user - before.children_user
        seconds += after.children_system - before.children_system
        return Run(product, json.loads(done.stdout), seconds, text)
