"""The paper's random forest on a bag of words, and boosted trees on hand-made features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from answers import LEVELS, SHARES, Answers, Floats
from baseline_types import Fitted
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer
from token_features import token_features


@dataclass(frozen=True)
class FittedForest:
    words: CountVectorizer
    forests: list[RandomForestRegressor]  # one a level

    def predict(self, answers: Answers) -> Floats:
        counts = self.words.transform(answers.tokens)
        return np.stack([forest.predict(counts) for forest in self.forests], 1)

    def size(self) -> int:
        return sum(tree.tree_.node_count for forest in self.forests for tree in forest)

    def choices(self) -> str:
        own = (f"{f.max_features} of words, leaves of {f.min_samples_leaf}" for f in self.forests)
        return "; ".join(own)


@dataclass(frozen=True)
class Forest:
    """Operators count as words too. `candidates` are the words tried a split and the least leaf."""

    trees: int = 100
    candidates: tuple[tuple[str | float, int], ...] = (("sqrt", 1), (0.1, 2), (0.2, 5))
    reads = "tokens"

    def fit(self, train: Answers, validation: Answers) -> Fitted:
        words = CountVectorizer(analyzer=list, min_df=2)
        taught, checked = words.fit_transform(train.tokens), words.transform(validation.tokens)
        forests = []
        for level in range(len(LEVELS)):
            known = train.labelled(level)
            tried = [
                RandomForestRegressor(
                    self.trees, max_features=features, min_samples_leaf=leaf, random_state=1
                ).fit(taught[known], train.labels[known, level])
                for features, leaf in self.candidates
            ]
            misses = (abs(own.predict(checked) - validation.labels[:, level]) for own in tried)
            forests.append(tried[np.argmin([np.nanmean(miss) for miss in misses])])
        return FittedForest(words, forests)


def numbers_of(answers: Answers, is_compiled: bool) -> list[Floats]:
    """[functions, numbers] for each level."""
    source = np.array([token_features(tokens) for tokens in answers.tokens])
    return [
        np.hstack([source, answers.features[:, level]]) if is_compiled else source
        for level in range(len(LEVELS))
    ]


@dataclass(frozen=True)
class FittedBoosting:
    is_compiled: bool
    columns: list[Any]  # for each level, a mask of the numbers that training knew
    models: list[list[HistGradientBoostingRegressor]]  # by level and share

    def predict(self, answers: Answers) -> Floats:
        levels = zip(numbers_of(answers, self.is_compiled), self.columns, self.models, strict=True)
        amounts = np.array(
            [[own.predict(numbers[:, kept]) for own in models] for numbers, kept, models in levels]
        )
        amounts = np.maximum(amounts.transpose(2, 0, 1), 1e-6)
        shares: Floats = amounts / amounts.sum(2, keepdims=True)
        return shares

    def size(self) -> int:
        stages = (stage for models in self.models for own in models for stage in own._predictors)
        return sum(len(tree.nodes) for (tree,) in stages)

    def choices(self) -> str:
        trees = [own.n_iter_ for models in self.models for own in models]
        return f"{min(trees)} to {max(trees)} trees a share"


@dataclass(frozen=True)
class Boosting:
    """A model for each level and share, which stops growing when validation stops gaining."""

    is_compiled: bool
    most_trees: int = 500
    rate: float = 0.05
    leaves: int = 24

    @property
    def reads(self) -> str:
        return "tokens features" if self.is_compiled else "tokens"

    def regressor(self) -> HistGradientBoostingRegressor:
        return HistGradientBoostingRegressor(
            loss="absolute_error",
            learning_rate=self.rate,
            max_iter=self.most_trees,
            max_leaf_nodes=self.leaves,
            max_features=0.3,
            max_bins=63,
            early_stopping=True,
            n_iter_no_change=30,
            random_state=1,
        )

    def fit(self, train: Answers, validation: Answers) -> Fitted:
        taught, checked = (numbers_of(side, self.is_compiled) for side in (train, validation))
        columns, models = [], []
        for level in range(len(LEVELS)):
            known, held = train.labelled(level), validation.labelled(level)
            kept = np.isfinite(taught[level][known]).any(0)
            columns.append(kept)
            models.append(
                [
                    self.regressor().fit(
                        taught[level][known][:, kept],
                        train.labels[known, level, share],
                        X_val=checked[level][held][:, kept],
                        y_val=validation.labels[held, level, share],
                    )
                    for share in range(len(SHARES))
                ]
            )
        return FittedBoosting(self.is_compiled, columns, models)
