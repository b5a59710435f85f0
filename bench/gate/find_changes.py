#!/usr/bin/env python3
"""Times revisions natively, and lists in data/gate the neighbours that differ by 3% or more.

Run it with nothing else running. Where code lies can alone move a time by several percent, so each
revision is linked at four offsets. Its time is the geometric mean of their quickest runs. A few
rounds choose the candidates, and fresh ones time them. The control is the odd rounds against the
even ones. Runs are kept in the work folder, so a stopped job resumes.
"""

import csv
import json
import math
import os
import random
import signal
import statistics
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from suite import ENVIRONMENT, ROOT, Project, link, options, padding, projects

OFFSETS = 0, 1104, 2208, 3312  # 0, 16, 32 and 48 bytes into a line
SCREENING_ROUNDS, ROUNDS, MOST_ROUNDS = 2, 8, 20
WANTED_CONTROL, WORST_CONTROL = 0.015, 0.03
LEAST_CANDIDATE, LEAST_CHANGE = 1.025, 1.03
LONGEST_RUN = 2  # in seconds
Runs = list[list[float]]  # by offset, and then by round


def time_once(program: Path, arguments: list[str]) -> float:
    """Its CPU time, the kernel's included; or infinity if it fails."""
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
    child = os.posix_spawn(program, [str(program), *arguments], ENVIRONMENT, file_actions=quiet)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.alarm(LONGEST_RUN)
    _, status, usage = os.wait4(child, 0)
    signal.alarm(0)
    return math.inf if status else usage.ru_utime + usage.ru_stime


def seconds(runs: Runs, first: int = 0, step: int = 1) -> float:
    return statistics.geometric_mean(min(times[first::step]) for times in runs)


def apart(one: float, other: float) -> float:
    return max(one / other, other / one)


def control(runs: Runs) -> float:
    return apart(seconds(runs, 0, 2), seconds(runs, 1, 2)) - 1


def take_runs(
    project: Project, workload: int, revisions: list[str], rounds: int
) -> dict[str, Runs]:
    """A revision that fails is left out. Fresh rounds go on while a control is too far off."""
    file = project.work / project.name / f"runs-{workload}-{rounds}.json"
    runs: dict[str, Runs] = json.loads(file.read_text()) if file.exists() else {}
    if list(runs) != revisions:
        runs = {revision: [[] for _ in OFFSETS] for revision in revisions}
    programs = [
        (revision, place, link([padding(project.work, offset), *objects], folder / f"at-{offset}"))
        for revision in revisions
        for objects in [project.build(revision)]
        for folder in [objects[0].parent]
        for place, offset in enumerate(OFFSETS)
    ]
    while True:
        good = {key: own for key, own in runs.items() if all(math.inf not in each for each in own)}
        done = min((len(own[0]) for own in good.values()), default=MOST_ROUNDS)
        if done >= MOST_ROUNDS or (
            done >= rounds
            and (rounds < ROUNDS or max(map(control, good.values())) <= WANTED_CONTROL)
        ):
            return good
        random.shuffle(programs)
        for revision, place, program in (each for each in programs if each[0] in good):
            runs[revision][place].append(time_once(program, project.arguments(workload)))
        file.write_text(json.dumps(runs))


def find_changes(project: Project, workload: int, revisions: list[str]) -> list[list[str]]:
    runs = take_runs(project, workload, revisions, SCREENING_ROUNDS)
    pairs = [
        (old, new)
        for old, new in pairwise(runs)
        if apart(seconds(runs[old]), seconds(runs[new])) >= LEAST_CANDIDATE
    ]
    runs = take_runs(project, workload, sorted({each for pair in pairs for each in pair}), ROUNDS)
    rows = []
    for old, new in (pair for pair in pairs if runs.keys() >= set(pair)):
        before, after = seconds(runs[old]), seconds(runs[new])
        error = max(control(runs[old]), control(runs[new]))
        if error <= WORST_CONTROL and apart(before, after) >= max(LEAST_CHANGE, 1 + 2 * error):
            figures = (f"{figure:.4f}" for figure in (before, after / before - 1, error))
            rows.append([project.name, str(workload), old, new, *figures])
    return rows


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("machine", help="a name for this machine's file")
    arguments = parser.parse_args()
    built = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for project in projects(arguments):
            revisions = project.revisions()
            objects = pool.map(project.build, revisions)
            built[project.name] = [
                each for each, has in zip(revisions, objects, strict=True) if has
            ]
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rows = [["project", "workload", "old", "new", "seconds", "change", "control"]]
    for project in projects(arguments):
        for workload in range(len(project.workloads)):
            rows += find_changes(project, workload, built[project.name])
        print(f"{len(rows) - 1} changes after {project.name}", flush=True)
    with (ROOT / f"data/gate/{arguments.machine}-{arguments.set}.csv").open("w") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
