#!/usr/bin/env python3
"""Prints src/tune/space/priors.inc: each flag's odds of helping and harming, from screening.py.

A program's gain under a set is taken to be a sum of a few effects, as in src/tune/search/effects.c.
Gibbs sampling says which flags had one, and those counts, pulled towards their mean, are the next
odds.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found]

OPTIONS = Path(__file__).resolve().parents[2] / "src/tune/space/gcc_options.c"
SIZES = np.array([0.015, 0.05, 0.2])
MEANS = np.concatenate([SIZES, -SIZES])
PRECISIONS = 4 / MEANS**2
SIZE_SHARES = {"kernels": [0.45, 0.35, 0.2], "applications": [0.75, 0.22, 0.03]}
SLOTS, ROUNDS, SWEEPS, WARM_UP, PULL, DISTANCE_ERROR = 24, 4, 20, 5, 10, 0.15


def count_effects(sets: list[Any], flags: list[str], prior: Any, chance: Any) -> Any:
    """For each flag, the probability that it helps this program, and that it harms it."""
    has = np.array([[flag in each["flags"] for flag in flags] for each in sets], dtype=float)
    gains = np.array([max(each["gains"]) for each in sets])
    scatter = max(0.012, float(np.median(np.abs(gains - np.median(gains)))) * 0.7)
    weights = 1 / (scatter**2 + (DISTANCE_ERROR * (gains - np.quantile(gains, 0.9))) ** 2)
    has -= np.average(has, axis=0, weights=weights)
    gram, pulls = (has.T * weights) @ has, (has.T * weights) @ gains
    variances = 1 / (PRECISIONS + np.diag(gram)[:, None])
    offsets = np.log(prior / SLOTS) + (np.log(variances * PRECISIONS) - 4) / 2
    empty = np.log(max(1 - prior.sum() / SLOTS, 0.2))
    slots, counts = [(0, 0.0)] * SLOTS, np.zeros((len(flags), 2))
    for sweep in range(SWEEPS):
        for slot, (flag, size) in enumerate(slots):
            pulls += gram[flag] * size
            centres = (pulls[:, None] + MEANS * PRECISIONS) * variances
            logs = np.append(offsets + centres**2 / variances / 2, empty)
            chances = np.exp(logs - logs.max())
            chances /= chances.sum()
            if sweep >= WARM_UP:
                counts += chances[:-1].reshape(len(flags), 2, len(SIZES)).sum(axis=2)
            flag, part = divmod(chance.choice(len(chances), p=chances), len(MEANS))
            slots[slot] = (0, 0.0)
            if flag < len(flags):
                size = chance.normal(centres[flag, part], variances[flag, part] ** 0.5)
                slots[slot] = (flag, size)
                pulls -= gram[flag] * size
    return np.minimum(counts / (SWEEPS - WARM_UP), 1)


def fit(programs: list[list[Any]], flags: list[str], domain: str, centre: Any) -> Any:
    chance, odds = np.random.default_rng(0), np.full((len(flags), 2), 0.04)
    for _ in range(ROUNDS):
        prior = np.kron(odds, SIZE_SHARES[domain])
        counts = np.sum([count_effects(sets, flags, prior, chance) for sets in programs], axis=0)
        mean = counts.mean(axis=0) / len(programs)
        usual = mean if centre is None else mean * (1 + centre / centre.mean(axis=0)) / 2
        odds = (counts + PULL * usual) / (len(programs) + PULL)
    return odds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("screening", type=Path)
    programs: dict[str, list[Any]] = {}
    for line in map(json.loads, parser.parse_args().screening.read_text().splitlines()):
        programs.setdefault(line["program"], []).extend(s for s in line["sets"] if s["gains"])
    flags = sorted({flag for sets in programs.values() for each in sets for flag in each["flags"]})
    kernels = fit([s for name, s in programs.items() if "/" in name], flags, "kernels", None)
    large = [sets for name, sets in programs.items() if "/" not in name]
    applications = fit(large, flags, "applications", kernels)
    print("/* Made by bench/tune/priors.py. The odds for kernels, and then for applications. */")
    offered = OPTIONS.read_text() + '"-O2"'
    for flag, *both in zip(flags, kernels, applications, strict=True):
        if f'"{flag}"' not in offered:
            continue
        cells = ", ".join(f"{{{helps:.3f}F, {harms:.3f}F}}" for helps, harms in both)
        print(f'{{"{flag}", {{{cells}}}}},')


if __name__ == "__main__":
    main()
