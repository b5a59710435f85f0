#!/usr/bin/env python3
"""Measures the speed of forecasts and of training, each beside its yardstick.

Run it with nothing else running. It prints a table for each part. Parts that this build has
finished are kept in BUILD/speed.json and not run again. Exits with 1 if a figure is past its bound.
"""

import argparse
import hashlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from parts import PARTS
from rig import ROOT, Rig, keep_to_two_cores
from timing import Figure


def parse_options() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; or all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--sources", type=Path, default=cache / "perfcast/sources")
    parser.add_argument("--sqlite", type=Path, required=True, help="the amalgamation, sqlite3.c")
    parser.add_argument("--python", default=sys.executable, help="one that has PyTorch")
    parser.add_argument("--again", action="store_true", help="measure finished parts afresh")
    parser.add_argument("--rounds", type=int, default=99, help="at most, for a quick look")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for name in set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {name}")
    for path in options.build / "perfcast", options.sqlite, options.sources:
        if not path.exists():
            parser.error(f"{path} is missing")
    return options


def print_table(name: str, figures: list[Figure]) -> None:
    print(f"\n| {name} | Median (range, runs) | Bound |\n|---|---|---|")
    for each in figures:
        verdict = "" if each.is_met else ": **missed**"
        print(f"| {each.name} | {each.value} | {each.target}{verdict} |", flush=True)


def measure(rig: Rig, names: list[str], again: bool) -> bool:
    store, program = rig.build / "speed.json", (rig.build / "perfcast").read_bytes()
    state = {"version": 1, "build": hashlib.sha256(program).hexdigest()}
    state |= {"rounds": rig.most_rounds, "sqlite": str(rig.sqlite)}
    saved = json.loads(store.read_text()) if store.exists() else {}
    done = saved["parts"] if state.items() <= saved.items() else {}
    all_met = True
    for name in names:
        if again or name not in done:
            began = time.monotonic()
            done[name] = list(PARTS[name](rig))
            print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
            store.with_suffix(".new").write_text(json.dumps(state | {"parts": done}))
            store.with_suffix(".new").replace(store)
        figures = [Figure(*each) for each in done[name]]
        print_table(name, figures)
        all_met &= all(each.is_met for each in figures)
    return all_met


def main() -> int:
    options = parse_options()
    keep_to_two_cores()
    paths = [path.resolve() for path in (options.build, options.sources, options.sqlite)]
    python = os.path.abspath(options.python) if os.sep in options.python else options.python
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(paths[0], paths[1], paths[2], python, Path(folder), options.rounds)
        os.environ["XDG_CACHE_HOME"] = str(rig.scratch / "cache")
        os.environ.pop("PERFCAST_CACHE_MB", None)
        os.chdir(folder)
        try:
            return 0 if measure(rig, options.parts or list(PARTS), options.again) else 1
        finally:
            rig.close()


if __name__ == "__main__":
    sys.exit(main())
