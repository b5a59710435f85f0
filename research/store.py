"""Files that outlive a run: what is cached in the work folder, and the figures that are kept."""

import hashlib
import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

Json = dict[str, Any]
T = TypeVar("T")

RESULTS = Path(__file__).resolve().parent / "results"


def digest(*parts: object) -> str:
    """Hashes bytes, or values whose repr says all that they hold."""
    state = hashlib.sha256()
    for part in parts:
        state.update(part if isinstance(part, bytes) else repr(part).encode())
    return state.hexdigest()[:12]


def write_whole(path: Path, content: bytes) -> None:
    """Writes atomically, so that an interrupted run leaves no partial file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    partial.replace(path)


def cached(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        write_whole(path, pickle.dumps(make()))
    return cast(T, pickle.loads(path.read_bytes()))


def shortened(value: object) -> object:
    """Rounds each float to four significant digits."""
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [shortened(item) for item in value]
    return float(f"{value:.4g}") if isinstance(value, float) else value


def save_figures(path: Path, figures: Json) -> None:
    """A line for each entry, so that a diff shows which one moved."""
    lines = (
        f" {json.dumps(key)}: {json.dumps(shortened(value), allow_nan=False)}"
        for key, value in figures.items()
    )
    write_whole(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())
