#!/usr/bin/env python3
"""Times each pair of pairs/, and scores `explain`, `diff`, Cachegrind and llvm-mca on them.

Times and the peers' readings are kept in results.json, so only perfcast runs again. Run `--time`
with nothing else running. A pair counts if its fix is timed at least LEAST_SPEEDUP times as fast.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pairs import HERE, ROOT, SIDES, Pair, list_pairs
from peers import cachegrind, llvm_mca

LEAST_SPEEDUP, PEER_MARGIN, ROUNDS, RUNS = 1.2, 1.05, 5, 4
PEERS = {"Cachegrind": cachegrind, "llvm-mca": llvm_mca}


def time_pair(pair: Pair) -> dict[str, list[float]]:
    """The slow version runs a second time in each round, as a control."""
    programs = {side: pair.program(side) for side in SIDES}
    programs["control"] = programs["before"]
    seconds: dict[str, list[float]] = {side: [] for side in programs}
    results = {}
    for _ in range(ROUNDS):
        for side, program in programs.items():
            results[side], least = map(float, subprocess.check_output([program, str(RUNS)]).split())
            seconds[side].append(least)
    if not math.isclose(results["before"], results["after"], rel_tol=1e-3):
        sys.exit(f"the versions of {pair.name} give different results: {results}")
    return seconds


def speedup(seconds: dict[str, list[float]], side: str = "after") -> float:
    return statistics.median(seconds["before"]) / statistics.median(seconds[side])


def ask(command: list[str], *arguments: str | Path) -> list[dict[str, Any]]:
    words = [command[0], *arguments, *command[1:], "--format", "json"]
    functions: list[dict[str, Any]] = json.loads(subprocess.check_output(words))["functions"]
    return functions


def verdict(command: list[str], old: Path, new: Path) -> str:
    """That of all the changed functions, where those that have one agree."""
    verdicts = {each["verdict"] for each in ask(command, "diff", old, new)} & {"faster", "slower"}
    return verdicts.pop() if len(verdicts) == 1 else "unclear"


def score_perfcast(command: list[str], pair: Pair, timed: float) -> tuple[Counter[str], str]:
    before, after = (pair.source(side) for side in SIDES)
    found, left = (
        [f for each in ask(command, "explain", path) for f in each["findings"]]
        for path in (before, after)
    )
    first = found[0] if found else {}
    forward, backward = verdict(command, before, after), verdict(command, after, before)
    marks = {
        "named": (first.get("line"), first.get("stall")) in pair.answers,
        "right": (forward, backward) == ("faster", "slower"),
        "backwards": forward == "slower" or backward == "faster",
        "found": bool(first),
        "gone": bool(first) and all(each["rule"] != first["rule"] for each in left),
        "in range": bool(first) and first["gain"]["low"] <= timed <= first["gain"]["high"],
    }
    gain = "{low}x to {high}x".format(**first["gain"]) if first else ""
    cells = [
        first.get("rule", "none") + ("" if marks["named"] or not first else " (wrong)"),
        gain,
        forward,
    ]
    cells.append(" ".join(each["rule"] for each in left))
    return Counter({key: int(value) for key, value in marks.items()}), " | ".join(cells)


def score_peer(pair: Pair, readings: dict[str, dict[str, Any]]) -> Counter[str]:
    before, after = readings["before"], readings["after"]
    return Counter(
        named=int((before["line"], before["stall"]) in pair.answers),
        right=int(before["cost"] > PEER_MARGIN * after["cost"]),
        backwards=int(after["cost"] > PEER_MARGIN * before["cost"]),
    )


def print_scores(command: list[str], pairs: list[Pair], results: dict[str, Any]) -> None:
    totals: dict[tuple[str, str], Counter[str]] = {}
    print("| Pair | Timed | Control | First finding | Its gain | diff | Left after |")
    print("|---|--:|--:|---|---|---|---|")
    for pair in pairs:
        result = results[pair.name]
        timed = speedup(result["seconds"])
        marks, cells = score_perfcast(command, pair, timed)
        control = speedup(result["seconds"], "control")
        print(f"| {pair.name} | {timed:.2f}x | {control:.2f}x | {cells} |")
        scores = {"perfcast": marks} | {
            peer: score_peer(pair, result[peer]) for peer in PEERS if peer in result
        }
        for tool, score in scores.items() if timed >= LEAST_SPEEDUP else ():
            totals.setdefault((pair.path.parent.name, tool), Counter()).update(
                score + Counter(pairs=1)
            )
    keys = ["pairs", "named", "right", "backwards", "found", "gone", "in range"]
    print("\n| Set | Tool |", " | ".join(keys), "|\n|---|---|" + "--:|" * len(keys))
    for (group, tool), total in totals.items():
        print(f"| {group} | {tool} |", " | ".join(str(total[key]) for key in keys), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="*", default=["*/*"], metavar="PATTERN")
    parser.add_argument("--time", action="store_true", help="time them again")
    parser.add_argument("--peers", action="store_true", help="ask the peers where that is missing")
    parser.add_argument("--cpu", help="the table for perfcast")
    parser.add_argument("--perfcast", default=str(ROOT / "build/perfcast"))
    parser.add_argument("--results", type=Path, default=HERE / "results.json")
    parser.add_argument("--work", type=Path, default=ROOT / "build/explain-bench")
    options = parser.parse_args()
    results = json.loads(options.results.read_text()) if options.results.exists() else {}
    pairs = list_pairs(options.work, options.pairs)
    for pair in pairs:
        result = results.setdefault(pair.name, {})
        if options.time or "seconds" not in result:
            result["seconds"] = time_pair(pair)
        for name, peer in PEERS.items():
            if options.peers and name not in result:
                result[name] = {side: asdict(peer(pair, side)) for side in SIDES}
        rows = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(results.items()))
        options.results.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    print_scores(
        [options.perfcast, *(["--cpu", options.cpu] if options.cpu else [])], pairs, results
    )


if __name__ == "__main__":
    main()
