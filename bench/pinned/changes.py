#!/usr/bin/env python3
"""Compares each result in the folder NEW with its namesake in OLD. Both are from record.py.

It exits with 1 if any differs, and prints the first differences of each.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

PROSE = {"assumes", "change", "cpu_note", "fix", "message", "note", "notes", "reason"}
PROSE |= {"warning", "what_if"}
NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")  # not the 2 of L2
SHOWN = 5


def without_wording(value: Any, is_prose: bool = False) -> Any:
    """Each sentence gives way to the numbers in it, in any order."""
    if isinstance(value, dict):
        return {key: without_wording(item, key in PROSE) for key, item in value.items()}
    if isinstance(value, list):
        return [without_wording(item, is_prose) for item in value]
    if is_prose and isinstance(value, str):
        return f"a text with the numbers {sorted(NUMBER.findall(value))}"
    return value


def differences(old: Any, new: Any, place: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        if list(old) != list(new):
            yield f"{place}: the fields {list(old)} became {list(new)}"
        place += f"({old['name']})" if "name" in old else ""
        for key in filter(new.__contains__, old):
            yield from differences(old[key], new[key], f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{place}: {len(old)} items became {len(new)}"
        for index, items in enumerate(zip(old, new, strict=False)):
            yield from differences(items[0], items[1], f"{place}[{index}]")
    elif type(old) is not type(new) or old != new:
        yield f"{place}: {old!r} became {new!r}"


def compare_files(old: Path, new: Path, any_wording: bool) -> list[str]:
    if not old.exists():
        return [f"{old} is missing"]
    results = [json.loads(path.read_text()) for path in (old, new)]
    before, after = map(without_wording, results) if any_wording else results
    return list(islice(differences(before, after), SHOWN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, metavar="OLD")
    parser.add_argument("new", type=Path, metavar="NEW")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="such as explain")
    parser.add_argument("--any-wording", action="store_true", help="only a text's numbers count")
    options = parser.parse_args()
    paths = sorted({path for each in options.only for path in options.new.glob(f"{each}*.json")})
    if not paths:
        sys.exit(f"{options.new} has no result to compare")
    changed = 0
    for path in paths:
        lines = compare_files(options.old / path.name, path, options.any_wording)
        if lines:
            changed += 1
            print(path.stem, *lines, sep="\n  ")
    recorded = len(list(options.old.glob("*.json")))
    print(f"{changed} of {len(paths)} results differ; {options.old} has {recorded}")
    sys.exit(1 if changed else 0)


if __name__ == "__main__":
    main()
