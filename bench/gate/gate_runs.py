"""Puts two versions through `perfcast diff --git --run`, with a build that only links them."""

import csv
import hashlib
import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from neutral import Link
from suite import Project, output_of

Case = tuple[Project, int, Link, Link]  # with its workload, and its old and new versions


def name_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def real_changes(chosen: list[Project], file: Path) -> list[tuple[Case, float]]:
    """Those of find_changes.py, each with its change in time."""
    return [
        (
            (
                project,
                int(row["workload"]),
                Link.of(project, row["old"]),
                Link.of(project, row["new"]),
            ),
            float(row["change"]),
        )
        for project in chosen
        for row in csv.DictReader(file.open())
        if row["project"] == project.name
    ]


def run_gate(
    words: list[str], project: Project, workload: int, old: Link, new: Link
) -> tuple[bytes, float]:
    """Its JSON, and the seconds that it took. `words` start the command."""
    tree = project.work / project.name / "trees" / new.folder / name_of(words, workload, old, new)
    shutil.rmtree(tree, ignore_errors=True)
    tree.mkdir(parents=True)
    (tree / "link").write_text(shlex.join(old.words))
    author = ["-c", "user.name=perfcast", "-c", "user.email="]
    for step in ["init"], ["add", "link"], [*author, "commit", "-m", "old"]:
        output_of(["git", *step], tree)
    (tree / "link").write_text(shlex.join(new.words))
    run = shlex.join(["./app", *project.arguments(workload)])
    words = [*words, "--git=HEAD", "--build=cc -o app @link -lm", "--run", run, "--format=json"]
    words += ["--accept=different_output"]  # two releases of a program may print other things
    environment = os.environ | dict(new.variables)
    start = time.monotonic()
    done = subprocess.run(words, cwd=tree, env=environment, capture_output=True, check=False)
    seconds = time.monotonic() - start
    shutil.rmtree(tree)
    if done.returncode:
        raise RuntimeError(f"{project.name}: {done.stderr.decode(errors='replace')}")
    return done.stdout, seconds
