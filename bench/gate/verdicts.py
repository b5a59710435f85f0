#!/usr/bin/env python3
"""Scores the gate on real and on neutral changes, beside Cachegrind's two estimates.

Each change goes through `perfcast diff --git --run`, with a build that links the two versions'
objects. The real ones are those that find_changes.py listed. The rivals get the same threshold:
they are the count of instructions, and KCachegrind's estimate of cycles from that count, the cache
misses and the mispredicts. Results are kept in the work folder, so a stopped job resumes.
"""

import argparse
import functools
import hashlib
import json
import math
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cachegrind import run_cachegrind
from gate_runs import name_of, real_changes, run_gate
from neutral import Link, neutral_changes
from suite import ENVIRONMENT, ROOT, Project, absolute, link, options, projects

THRESHOLD = 0.02
Answer = tuple[str, float]  # a verdict, and the change in cycles
Judge = Callable[[Project, int, Link, Link], Answer]


def kept(project: Project, key: tuple[object, ...], work: Callable[[], Any]) -> Any:
    file = project.work / project.name / f"answer-{name_of(*key)}.json"
    if not file.exists():
        file.write_text(json.dumps(work()))
    return json.loads(file.read_text())


def program_of(project: Project, version: Link) -> Path:
    folder = project.work / project.name / (version.folder or f"linked-{name_of(version)}")
    folder.mkdir(parents=True, exist_ok=True)
    return link(version.words, folder / "app")


def answer_of(report: bytes) -> Answer:
    total = json.loads(report)["total"]
    change = total["change"]["value"] if "change" in total else 1 / total["speedup"] - 1
    return total["verdict"], change


def by_gate(words: list[str], project: Project, workload: int, old: Link, new: Link) -> Answer:
    return answer_of(run_gate(words, project, workload, old, new)[0])


def by_saved_runs(words: list[str], project: Project, workload: int, *versions: Link) -> Answer:
    runs = []
    for version in versions:
        program = program_of(project, version)
        runs.append(program.with_name(f"run-{name_of(words, workload, stamp_of(words[0]))}.json"))
        if not runs[-1].exists():
            line = [*words, "-o", str(runs[-1]), "--", str(program), *project.arguments(workload)]
            environment = ENVIRONMENT | dict(version.variables)
            subprocess.run(line, env=environment, capture_output=True, check=True)
    done = subprocess.run(
        [words[0], "diff", *runs, "--format=json"], capture_output=True, check=True
    )
    return answer_of(done.stdout)


def by_cachegrind(estimate: str, project: Project, workload: int, *versions: Link) -> Answer:
    def count(version: Link) -> float:
        program, arguments = program_of(project, version), project.arguments(workload)
        work = functools.partial(run_cachegrind, program, arguments, dict(version.variables))
        return float(kept(project, ("cachegrind", workload, version), work)[estimate])

    change = count(versions[1]) / count(versions[0]) - 1
    return "unchanged" if abs(change) < THRESHOLD else "slower" if change > 0 else "faster", change


@functools.cache
def stamp_of(perfcast: str) -> str:
    return hashlib.sha256(Path(perfcast).read_bytes()).hexdigest()


def choose_judges(arguments: argparse.Namespace) -> dict[str, Judge]:
    perfcast, table = str(arguments.perfcast), ["--cpu", arguments.cpu]

    def gate(project: Project, *case: Any) -> Answer:
        words = [perfcast, "diff", *table]
        work = functools.partial(by_gate, words, project, *case)
        verdict, change = kept(project, (stamp_of(perfcast), words, *case), work)
        return verdict, change

    judges: dict[str, Judge] = {
        "gate": gate,
        "saved": functools.partial(by_saved_runs, [perfcast, "measure", *table]),
        "instructions": functools.partial(by_cachegrind, "instructions"),
        "estimate": functools.partial(by_cachegrind, "cycles"),
    }
    return {name: judges[name] for name in arguments.judges}


def score_neutral(chosen: list[Project], judges: dict[str, Judge]) -> None:
    cases = [(project, *case) for project in chosen for case in neutral_changes(project)]
    print(f"{len(cases)} neutral changes")
    for name, judge in judges.items():
        answers = [judge(project, 0, old, new) for project, _, old, new in cases]
        for (project, kind, *_), (verdict, change) in zip(cases, answers, strict=True):
            if verdict != "unchanged":
                print(f"    {project.name}, {kind}: {verdict}, {change:+.2%}")
        sizes = sorted(abs(change) for _, change in answers)
        verdicts = [verdict for verdict, _ in answers]
        print(
            f"  {name}: {verdicts.count('slower') + verdicts.count('faster')} false alarms and",
            f"{verdicts.count('unclear')} unclear; off by {statistics.median(sizes):.3%} at the",
            f"median, {sizes[len(sizes) * 95 // 100]:.2%} at the 95th percentile and",
            f"{sizes[-1]:.2%} at most",
            flush=True,
        )


def summarize(name: str, truths: list[float], answers: list[Answer]) -> None:
    pairs = list(zip(truths, answers, strict=True))
    right = sum(verdict == ("slower" if truth > 0 else "faster") for truth, (verdict, _) in pairs)
    wrong = sum(verdict == ("faster" if truth > 0 else "slower") for truth, (verdict, _) in pairs)
    errors = [abs(math.log1p(change) / math.log1p(truth) - 1) for truth, (_, change) in pairs]
    if pairs:
        print(
            f"  {name}: {right} of {len(pairs)} right, {wrong} opposite; the size is off by",
            f"{statistics.median(errors):.0%} at the median",
        )


def score_real(chosen: list[Project], judges: dict[str, Judge], changes: Path) -> None:
    listed = real_changes(chosen, changes)
    cases, truths = [case for case, _ in listed], [truth for _, truth in listed]
    work = [by_cachegrind("instructions", *case)[1] for case in cases]
    answers = {name: [judge(*case) for case in cases] for name, judge in judges.items()}
    by_stalls = [
        i
        for i, truth in enumerate(truths)
        if abs(math.log1p(truth) - math.log1p(work[i])) > abs(math.log1p(work[i]))
    ]
    for i, (project, workload, _, new) in enumerate(cases):
        said = (f"{own[i][0]:>9} {own[i][1]:+7.1%}" for own in answers.values())
        revision = Path(new.words[0]).parent.name
        print(f"{project.name:>10} {workload} {revision} {truths[i]:+7.1%}", *said)
    for title, picks in ("All", range(len(cases))), ("More by stalls than by work", by_stalls):
        print(f"{title}:")
        for name, own in answers.items():
            summarize(name, [truths[i] for i in picks], [own[i] for i in picks])


def main() -> None:
    names = ["gate", "saved", "instructions", "estimate"]
    parser = options(__doc__)
    parser.add_argument("changes", help="`neutral`, or the machine whose timings to use")
    parser.add_argument("--perfcast", type=absolute, default=ROOT / "build/perfcast")
    parser.add_argument("--cpu", default="skylake-server")
    parser.add_argument("--judges", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    if arguments.changes == "neutral":
        score_neutral(projects(arguments), choose_judges(arguments))
    else:
        changes = ROOT / f"data/gate/{arguments.changes}-{arguments.set}.csv"
        score_real(projects(arguments), choose_judges(arguments), changes)


if __name__ == "__main__":
    main()
