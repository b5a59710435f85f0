"""The baselines by name, each fitted once for the same data, and timed on one thread."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from answers import Answers, Floats
from baseline_types import Baseline, Constant
from sequences import Sequence
from store import cached, digest
from threadpoolctl import threadpool_limits
from tool import note
from trees import Boosting, Forest

T = TypeVar("T")

BASELINES: dict[str, Baseline] = {
    "mean": Constant(is_median=False),
    "median": Constant(is_median=True),
    "forest": Forest(),
    "lstm": Sequence(False, width=64, layers=1, longest=512, epochs=10, dropouts=(0.1, 0.4)),
    "transformer": Sequence(True, width=48, layers=2, longest=384, epochs=8, dropouts=(0.15,)),
    "boosted-source": Boosting(is_compiled=False),
    "boosted-compiled": Boosting(is_compiled=True),
}


class Outcome(NamedTuple):
    predicted: Floats
    size: int
    choices: str
    train_seconds: float | None
    predict_seconds: float


def timed(work: Callable[[], T]) -> tuple[T, float]:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        start = time.process_time()
        return work(), time.process_time() - start


def run_baseline(
    name: str, work: Path, train: Answers, validation: Answers, scored: Answers
) -> Outcome:
    """`scored` is only ever predicted."""
    baseline = BASELINES[name]
    key = digest(baseline, train.digest(baseline.reads), validation.digest(baseline.reads))
    folder = work / "baselines" / f"{name}-{key}"

    def predict() -> Outcome:
        note(f"baseline: {name}")
        fitted, train_seconds = cached(
            folder / "model.pickle", lambda: timed(lambda: baseline.fit(train, validation))
        )
        predicted, seconds = timed(lambda: fitted.predict(scored))
        return Outcome(predicted, fitted.size(), fitted.choices(), train_seconds, seconds)

    return cached(folder / f"{scored.digest(baseline.reads)}.pickle", predict)
