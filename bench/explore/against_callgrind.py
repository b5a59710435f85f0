#!/usr/bin/env python3
"""Checks a run's calls against Callgrind's, and its exports against its report, on real programs.

Callgrind counts every call and instruction, so it is the truth for both. Only the program's own
functions are compared, by symbol, and only those whose names are unique.
"""

import json
import re
import statistics
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "clock"))

from workloads import Workload, options, prepare  # noqa: E402

LEAST_COMPARED = 0.01  # of the instructions, for an inclusive figure


def read_callgrind(path: Path, program: str) -> tuple[Counter[tuple[str, str]], Counter[str], int]:
    """The calls between the program's symbols, their inclusive instructions, and all that ran."""
    calls: Counter[tuple[str, str]] = Counter()
    inclusive: Counter[str] = Counter()
    fields: dict[str, str] = {}
    lines = iter(path.read_text(errors="replace").splitlines())
    for line in lines:
        key, _, value = re.sub("^summary: ", "summary=", line).partition("=")
        fields[key] = value
        if key != "calls":
            continue
        cost = int(next(lines).split()[1])
        if fields["ob"] == program and fields.pop("cob", program) == program:
            caller, callee = (re.split(r"[.']", fields[end])[0] for end in ("fn", "cfn"))
            is_part = caller == callee and re.search(r"\.cold", fields["fn"] + fields["cfn"])
            calls[caller, callee] += 0 if is_part else int(value.split()[0])
            inclusive[callee] += 0 if caller == callee or "'" in fields["cfn"] else cost
        fields.pop("cob", None)
    return calls, inclusive, int(fields["summary"])


def read_counts(run: dict[str, Any]) -> Counter[tuple[str, str]]:
    calls: Counter[tuple[str, str]] = Counter()
    if "calls" in run:
        names, counts = [each["name"] for each in run["calls"]["functions"]], run["calls"]["counts"]
        for caller, callee, count in zip(
            *map(counts.get, ("caller", "callee", "count")), strict=True
        ):
            calls[names[caller], names[callee]] += count
    return calls


def exports_agree(perfcast: Path, path: Path, total: int) -> bool:
    """By the sum of the folded stacks, and by what callgrind_annotate and pprof make of theirs."""

    def output(*words: str | Path) -> str:
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout

    files = {kind: path.with_suffix(f".{kind}") for kind in ("folded", "callgrind", "pprof")}
    for file in files.values():
        output(perfcast, "show", path, "-o", file)
    folded = sum(int(line.split()[-1]) for line in files["folded"].read_text().splitlines())
    table = output(
        "callgrind_annotate", "--auto=no", "--threshold=100", "--show=Time", files["callgrind"]
    )
    rows = re.findall(r"^ *([\d,]+) \(", table.split("file:function")[1], re.MULTILINE)
    top = output("go", "tool", "pprof", "-top", files["pprof"])
    annotated = sum(int(row.replace(",", "")) for row in rows)
    return folded == annotated == total and f" of {total}cycles total" in top


def compare(
    perfcast: Path, work: Path, workload: Workload, checks_exports: bool
) -> tuple[int, int, list[float]]:
    """Returns the exact counts, all the counts, and the errors of the inclusive figures."""
    ours, theirs = work / "explore.json", work / "explore.out"
    workload.run(
        [str(perfcast), "measure", "--backend", "simulated", "--no-inline", "-o", str(ours), "--"]
    )
    callgrind = ["valgrind", "--tool=callgrind", "--compress-strings=no", "--compress-pos=no"]
    workload.run([*callgrind, "--demangle=no", f"--callgrind-out-file={theirs}"])
    run = json.loads(ours.read_text())
    program = str((workload.folder / workload.words[0]).resolve())
    calls, inclusive, instructions = read_callgrind(theirs, program)
    own = [each for each in run["functions"] if each["object"] == program]
    uses = Counter(each["name"] for each in own)
    counts = read_counts(run)
    pairs = [pair for pair in calls if calls[pair] and all(uses[name] == 1 for name in pair)]
    wrong = [pair for pair in pairs if counts[pair] != calls[pair]]
    errors = [
        100 * abs(each["inclusive"]["instructions"] - inclusive[each["name"]]) / instructions
        for each in own
        if uses[each["name"]] == 1 and inclusive[each["name"]] >= LEAST_COMPARED * instructions
    ]
    total = run["total"]["cycles"] + run["total"]["kernel_cycles"]
    exports = checks_exports and exports_agree(perfcast, ours, total)
    print(
        f"{workload.name:28} {len(pairs) - len(wrong):4} of {len(pairs):4} counts exact;",
        f"inclusive off by {statistics.mean(errors):.2f} points, at most {max(errors):.1f};",
        "exports agree" if exports else "EXPORTS DIFFER" if checks_exports else "",
        *(f"\n    {a} -> {b}: {counts[a, b]}, not {calls[a, b]}" for a, b in wrong[:3] if counts),
        flush=True,
    )
    return len(pairs) - len(wrong), len(pairs), errors


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--no-exports", action="store_true", help="for a build that has none")
    arguments = parser.parse_args()
    listed = tomllib.loads((HERE.parent / "advice/projects.toml").read_text())["development"]
    names = [
        name for name in listed.split() if not name.startswith("yaml-cpp")
    ]  # its symbols are mangled
    scores = [
        compare(arguments.perfcast, arguments.work, workload, not arguments.no_exports)
        for workload in prepare(arguments, names)
    ]
    errors = sorted(error for score in scores for error in score[2])
    exact, counted = sum(score[0] for score in scores), sum(score[1] for score in scores)
    high = errors[len(errors) * 95 // 100]
    print(f"{exact} of {counted} counts are exact.")
    print(
        f"{len(errors)} inclusive figures are off by {statistics.median(errors):.2f} points at the",
        f"median, {high:.1f} at the 95th percentile and {errors[-1]:.1f} at most.",
    )


if __name__ == "__main__":
    main()
