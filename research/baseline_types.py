"""The interface of a baseline, and the two baselines that predict a constant."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from answers import Answers, Floats


class Fitted(Protocol):
    def predict(self, answers: Answers) -> Floats:
        """[functions, levels, shares]"""

    def size(self) -> int:
        """Its weights, or the nodes of its trees."""

    def choices(self) -> str:
        """What was chosen on the validation side."""


class Baseline(Protocol):
    """Its repr holds all of its settings, and so keys its cache."""

    @property
    def reads(self) -> str:
        """The members of Answers that it looks at, besides the labels."""

    def fit(self, train: Answers, validation: Answers) -> Fitted: ...


@dataclass(frozen=True)
class FittedConstant:
    shares: Floats

    def predict(self, answers: Answers) -> Floats:
        return np.tile(self.shares, (len(answers), 1, 1))

    def size(self) -> int:
        return self.shares.size

    def choices(self) -> str:
        return ""


@dataclass(frozen=True)
class Constant:
    """Each share on its own, as in `perfcast eval`, so medians need not add up to 1."""

    is_median: bool
    reads = ""

    def fit(self, train: Answers, validation: Answers) -> Fitted:
        labels = train.labels
        return FittedConstant(np.nanmedian(labels, 0) if self.is_median else np.nanmean(labels, 0))
