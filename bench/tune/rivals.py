"""OpenTuner and random search, over the options that `perfcast tune --list` prints.

Both get more care than OpenTuner's own GCC example takes: they start with -O2 and -O3, outputs are
checked, promising builds run three times on a quiet core, and the best three meet in a play-off.
"""

import argparse
import logging
import math
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from programs import Program

AT_ONCE, PROMISING, FINALISTS, PLAY_OFF_ROUNDS = 2, 1.05, 3, 5
MOST_RATE = 2 / 3  # so that an option changes a third of the time, as in OpenTuner's example


def flags_of(choices: list[str]) -> str:
    """The first option is -O2, which overrides -O3."""
    return " ".join(["-O3", *filter(None, choices)]).replace("-O3 -O2", "-O2")


class Judge:
    def __init__(self, program: Program, seconds: float) -> None:
        self.program = program
        self.deadline = time.monotonic() + seconds
        self.cycles: dict[str, float] = {}
        self.builds = 0
        program.build("-O2", "tree0")
        self.expected = program.output("tree0")

    def has_time(self) -> bool:
        """The last batch and the play-off come on top of the budget."""
        return time.monotonic() < self.deadline

    def build(self, sets: list[str]) -> list[str | None]:
        """The tree of each set, or None if it does not build or gives another output."""
        trees = [f"tree{i}" for i in range(len(sets))]
        with ThreadPoolExecutor(2) as pool:
            built = list(pool.map(self.program.build, sets, trees))
        return [
            tree if ok and self.program.output(tree) == self.expected else None
            for tree, ok in zip(trees, built, strict=True)
        ]

    def judge(self, sets: list[str]) -> list[float]:
        self.builds += len(sets)
        for flags, tree in zip(sets, self.build(sets), strict=True):
            cycles = self.program.cycles(tree) if tree else math.inf
            if tree and cycles < PROMISING * min(self.cycles.values(), default=math.inf):
                cycles = statistics.median([cycles, *(self.program.cycles(tree) for _ in "ab")])
            self.cycles[flags] = cycles
        return [self.cycles[flags] for flags in sets]

    def winner(self) -> dict[str, Any]:
        sets = sorted(self.cycles, key=self.cycles.__getitem__)[:FINALISTS]
        trees = {flags: tree for flags, tree in zip(sets, self.build(sets), strict=True) if tree}
        rounds = [
            {flags: self.program.cycles(tree) for flags, tree in trees.items()}
            for _ in range(PLAY_OFF_ROUNDS)
        ]
        best = min(trees, key=lambda flags: statistics.median(one[flags] for one in rounds))
        return {"flags": best, "builds": self.builds}


def random_search(program: Program, options: list[list[str]], seconds: float) -> dict[str, Any]:
    """Each set draws its own rate of change, so that some stay near -O3."""
    judge, chance = Judge(program, seconds), random.Random(program.name)

    def draw() -> str:
        rate = chance.uniform(0, MOST_RATE)
        return flags_of([chance.choice(each) for each in options if chance.random() < rate])

    judge.judge(["-O2", "-O3"])
    while judge.has_time():
        judge.judge([draw() for _ in range(AT_ONCE)])
    return judge.winner()


def open_tuner(program: Program, options: list[list[str]], seconds: float) -> dict[str, Any]:
    """Its default ensemble of techniques. A set that it asks for twice costs no build."""
    import opentuner  # type: ignore[import-not-found]
    import opentuner.api  # type: ignore[import-not-found]

    space = opentuner.ConfigurationManipulator()
    for i, choices in enumerate(options):
        space.add_parameter(opentuner.EnumParameter(str(i), ["", *choices]))
    plain = {str(i): "" for i in range(len(options))}

    class Interface(opentuner.measurement.interface.DefaultMeasurementInterface):  # type: ignore[misc]
        def seed_configurations(self) -> list[dict[str, str]]:
            return [plain, plain | {"0": options[0][0]}]

    parser = argparse.ArgumentParser(parents=opentuner.argparsers())
    arguments = parser.parse_args(["--database", "sqlite://", "--no-dups", "--quiet"])
    random.seed(program.name)
    interface = Interface(args=arguments, manipulator=space, project_name="tune")
    manager = opentuner.api.TuningRunManager(interface, arguments)
    logging.disable()
    judge = Judge(program, seconds)
    while judge.has_time():
        asked: list[Any] = manager.get_desired_results()
        sets = [flags_of([each.configuration.data[key] for key in plain]) for each in asked]
        for each, cycles in zip(asked, judge.judge(sets), strict=True):
            state = "OK" if math.isfinite(cycles) else "ERROR"
            manager.report_result(each, opentuner.Result(time=cycles / 1e9, state=state))
    manager.finish()
    return judge.winner()
