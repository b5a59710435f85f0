"""Reads a file of `perfcast eval --export`: one side's functions, labels and forecasts."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from store import Json, digest
from tool import Failure

Floats = NDArray[np.float64]

LEVELS = ("O0", "O2")
SHARES = {
    "retiring": "Retiring",
    "front_end": "Front-End",
    "bad_speculation": "Bad Speculation",
    "back_end": "Back-End",
}


@dataclass(frozen=True)
class Answers:
    """Shares are [functions, levels, shares]. Whatever is unknown is NaN."""

    vocabulary_size: int
    programs: list[str]
    hashes: list[str]
    tokens: list[list[str]]
    sub_tokens: list[list[int]]
    features: Floats  # [functions, levels, features]
    labels: Floats
    forecast: Floats
    from_source: Floats

    def __len__(self) -> int:
        return len(self.programs)

    def labelled(self, level: int) -> NDArray[np.bool_]:
        return ~np.isnan(self.labels[:, level, 0])

    def digest(self, reads: str) -> str:
        """Of the labels, and of the inputs that `reads` names."""
        inputs = (getattr(self, name) for name in reads.split())
        parts = (part.tobytes() if isinstance(part, np.ndarray) else part for part in inputs)
        return digest(self.labels.tobytes(), *parts)


def gather(rows: list[Json], key: str, size: int) -> Floats:
    values = np.full((len(rows), len(LEVELS), size), np.nan)
    for index, row in enumerate(rows):
        for level, name in enumerate(LEVELS):
            if own := row.get(name, {}).get(key):
                values[index, level] = own if key == "features" else [own[s] for s in SHARES]
    return values


def read_answers(path: Path) -> Answers:
    with path.open(encoding="utf-8") as lines:
        header, *rows = map(json.loads, lines)
    if (header.get("format"), header.get("format_version")) != ("perfcast-answers", 1):
        raise Failure(f"{path} is not version 1 of what `perfcast eval --export` writes")
    return Answers(
        vocabulary_size=header["vocabulary_size"],
        programs=[row["program"] for row in rows],
        hashes=[row["hash"] for row in rows],
        tokens=[row["tokens"] for row in rows],
        sub_tokens=[row["sub_tokens"] for row in rows],
        features=gather(rows, "features", len(header["features"])),
        labels=gather(rows, "label", len(SHARES)),
        forecast=gather(rows, "forecast", len(SHARES)),
        from_source=gather(rows, "from_source", len(SHARES)),
    )
