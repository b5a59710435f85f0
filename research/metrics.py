"""The paper's metrics and tests, and intervals that resample whole programs.

`misses` are absolute differences from the labels, [functions, shares], at one level.
"""

import numpy as np
from answers import SHARES, Answers, Floats
from scipy.stats import wilcoxon
from store import Json

RESAMPLES = 4000
CURVE = range(1, 31)


def misses_of(answers: Answers, predicted: Floats, level: int) -> Floats:
    misses: Floats = np.abs(predicted - answers.labels)[answers.labelled(level), level]
    return misses


def programs_of(answers: Answers, level: int) -> list[str]:
    return [answers.programs[index] for index in np.flatnonzero(answers.labelled(level))]


def accuracy(misses: Floats, percent: int) -> float:
    """Acc@k: the part of all shares that are within k points."""
    return float(np.mean(misses <= percent / 100 + 1e-9))


def summary(misses: Floats) -> Json:
    return {
        "absolute_error": float(misses.mean()),
        "acc_5": accuracy(misses, 5),
        "acc_10": accuracy(misses, 10),
    }


def by_category(misses: Floats) -> Json:
    return {share: summary(misses[:, column]) for column, share in enumerate(SHARES)}


def ratio(misses: Floats, baseline: Floats, programs: list[str]) -> list[float]:
    """The ratio of the two errors, and its 95% interval from a bootstrap over programs."""
    names, owners = np.unique(programs, return_inverse=True)
    ours, theirs = (np.bincount(owners, own.mean(1)) for own in (misses, baseline))
    draws = np.random.default_rng(1).integers(len(names), size=(RESAMPLES, len(names)))
    ratios = ours[draws].sum(1) / np.maximum(theirs[draws].sum(1), 1e-9)
    value = ours.sum() / max(theirs.sum(), 1e-9)
    return [float(value), *map(float, np.quantile(ratios, [0.025, 0.975]))]


def contrast(misses: Floats, baseline: Floats, programs: list[str]) -> Json:
    """The two-sided Wilcoxon test takes functions to be independent; the interval does not."""
    differences = np.round(misses.mean(1) - baseline.mean(1), 9)
    chance = float(wilcoxon(differences).pvalue) if differences.any() else 1.0
    return {"ratio": ratio(misses, baseline, programs), "p": chance}
