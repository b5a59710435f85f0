#!/usr/bin/env python3
"""Holds the findings of `explain` on real projects against what `measure` shows on their lines.

Each project of the corpus is built with -O2 and measured once; both are kept in the work folder. A
line is hot if it takes HOT of some workload's cycles. A finding is right if its stall is that line's
bottleneck, or is Retiring where the line has none.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from pairs import ROOT

sys.path.append(str(ROOT / "bench/tune"))
from programs import ENVIRONMENT, Bench, Program, open_program, read_recipe

DEVELOPMENT = "zlib lz4 lua giflib kissfft libdivsufsort poa qrencode speex potrace jbigkit phylip wavpack".split()
HELD_OUT = "minimap2 opus libvorbis gifsicle fasttree".split()
HELD_OUT += (
    "libsoxr libdeflate libtommath cminpack cliquer".split()
)  # five give too few hot findings
HOT = 0.001
THRESHOLDS = {"front_end": 0.15, "bad_speculation": 0.15, "back_end": 0.2}
RECORDER = """#!/bin/sh
{{ printf '%s\\t' "$PWD" gcc "$@"; echo; }} > "$(mktemp -p {folder})"
exec {gcc} "$@"
"""


def build_recorded(program: Program) -> None:
    """Leaves a compile_commands.json beside the build."""
    folder = program.folder.parent / "recorder"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "calls").mkdir(parents=True)
    (folder / "gcc").write_text(
        RECORDER.format(folder=shlex.quote(f"{folder}/calls"), gcc=shutil.which("gcc"))
    )
    (folder / "gcc").chmod(0o755)
    settings = ENVIRONMENT | {"PATH": f"{folder}:{os.environ['PATH']}"}
    subprocess.run(
        ["sh", "../build.sh", "-O2 -g", "build"],
        cwd=program.folder,
        env=settings,
        check=True,
        capture_output=True,
    )
    calls = [path.read_text().rstrip("\t\n").split("\t") for path in (folder / "calls").iterdir()]
    entries = [
        {"directory": call[0], "file": word, "arguments": call[1:]}
        for call in sorted(calls)
        for word in call
        if word.endswith(".c")
    ]
    (program.folder / "compile_commands.json").write_text(json.dumps(entries))


def measure(program: Program, perfcast: Path) -> dict[tuple[str, int], tuple[float, str]]:
    """Each hot line's greatest part of a workload, and its bottleneck there."""
    recipe = read_recipe(ROOT / f"corpus/packages/{program.name}.recipe")
    lines: dict[tuple[str, int], tuple[float, str]] = {}
    for key in (key for key in recipe if key.startswith("workload ")):
        saved = program.folder / f"{key.split()[1]}.measured.json"
        if not saved.exists():
            script = f"{shlex.quote(str(perfcast))} measure --backend simulated -o {saved.name} -- {recipe[key]}"
            subprocess.run(
                ["sh", "-c", script],
                cwd=program.folder,
                env=ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
            )
        result = json.loads(saved.read_text())
        for function in result["functions"]:
            for line in function["lines"]:
                part = line["weight"] * function["cycles"] / result["total"]["cycles"]
                stall = max(THRESHOLDS, key=lambda key: line["shares"][key] - THRESHOLDS[key])
                stall = stall if line["shares"][stall] > THRESHOLDS[stall] else "retiring"
                place = (os.path.realpath(function["file"]), line["line"])
                if part >= HOT:
                    lines[place] = max(lines.get(place, (0, "")), (part, stall))
    return lines


def score(
    program: Program, perfcast: Path, verbose: bool
) -> tuple[Counter[str], list[Counter[str]]]:
    """Counts for the project, and for each rule: all findings, those on hot lines, and the right."""
    if not (program.folder / "compile_commands.json").exists():
        build_recorded(program)
    lines = measure(program, perfcast)
    start = time.monotonic()
    command = [str(perfcast), "explain", "-p", str(program.folder), "--format", "json"]
    functions: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["functions"]
    counts = Counter(seconds=round(time.monotonic() - start))
    counts["lines"] = sum(
        Path(file).read_bytes().count(b"\n") for file in {f["file"] for f in functions}
    )
    rules: list[Counter[str]] = [Counter(), Counter(), Counter()]
    for function in functions:
        counts["replayed"] += "assumes" in function
        counts["given up"] += "note" in function and "assumes" not in function
        for finding in function["findings"]:
            part, stall = lines.get((os.path.realpath(function["file"]), finding["line"]), (0, ""))
            for counter, key, holds in zip(
                rules,
                ("findings", "hot", "right"),
                (True, part > 0, stall == finding["stall"]),
                strict=True,
            ):
                counter[finding["rule"]] += holds
                counts[key] += holds
            if verbose:
                print(
                    f"{function['file']}:{finding['line']}",
                    function["name"],
                    finding["rule"],
                    finding["gain"]["high"],
                    f"{part:.1%}",
                    stall,
                    file=sys.stderr,
                )
    return counts, rules


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=DEVELOPMENT)
    parser.add_argument("--held-out", action="store_true", help="score the ten kept for that")
    parser.add_argument("--verbose", action="store_true", help="list each finding")
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--work", type=Path, default=ROOT / "build/explain-bench")
    options = parser.parse_args()
    bench = Bench(options.perfcast.resolve(), options.work.resolve())
    keys = ["lines", "replayed", "given up", "findings", "hot", "right", "seconds"]
    total: Counter[str] = Counter()
    rules: list[Counter[str]] = [Counter(), Counter(), Counter()]
    print("| Project |", " | ".join(keys), "|\n|---|" + "--:|" * len(keys))
    for name in HELD_OUT if options.held_out else options.projects:
        counts, own = score(
            open_program(bench, ROOT / "corpus", name), bench.perfcast, options.verbose
        )
        print(f"| {name} |", " | ".join(str(counts[key]) for key in keys), "|", flush=True)
        total.update(counts)
        for counter, more in zip(rules, own, strict=True):
            counter.update(more)
    print("| All |", " | ".join(str(total[key]) for key in keys), "|")
    print(f"\nOne finding in {total['lines'] / max(total['findings'], 1):.0f} lines.")
    print("\n| Rule | findings | hot | right |\n|---|--:|--:|--:|")
    for rule, _ in rules[0].most_common():
        print(f"| {rule} |", " | ".join(str(counter[rule]) for counter in rules), "|")


if __name__ == "__main__":
    main()
