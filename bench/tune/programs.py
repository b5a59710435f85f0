"""The programs of the tuning benchmarks: laid out from their recipes, built, checked and timed.

A program's folder holds its source, a script that builds a fresh copy of it, and run/, where its
workloads start and find that copy as build/.
"""

import hashlib
import json
import math
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD_SECONDS, RUN_SECONDS = 60, 20
MOST_DISTURBED, TRIES = 0.1, 3
VARYING_LINES = {"fairymax": "^# times"}
ENVIRONMENT = os.environ | {
    "LC_ALL": "C",
    "SOURCE_DATE_EPOCH": "0",
}
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
# For the corpus's own recipes: the workload to tune on, and the same program on another input.
WORKLOADS = {
    "boolector": ("arithmetic", "build/synthebtor control.btor out.aig"),
    "cmark": ("html", "build/cmark --smart varied.md > out"),
    "lie": ("tensor", "build/lie < symmetric > out"),
    "lua": ("script", "build/lua ../corpus/inputs/heap.lua"),
}
# Projects put their own flags after ours, so the compiler's wrapper has the last word.
COMPILER = """#!/bin/sh
for argument; do
    shift
    case $argument in -O* | -march=* | -funroll* | -Werror) ;; *) set -- "$@" "$argument" ;; esac
done
exec "${COMPILER:-gcc}" "$@" $FLAGS
"""
BUILDER = """# usage: sh build.sh FLAGS TREE [COMPILER]
set -e
rm -rf "$2"
cp -a ../source "$2"
cd "$2"
export FLAGS="$1" COMPILER="$3" CC={compiler}
{script}
"""

Results = dict[str, dict[str, Any]]  # by program


@dataclass(frozen=True)
class Bench:
    """What all programs share."""

    perfcast: Path
    work: Path

    @cache  # noqa: B019
    def tools(self) -> Path:
        tools = self.work / "tools"
        if not (tools / "idle").exists():
            tools.mkdir(parents=True, exist_ok=True)
            (tools / "cc").write_text(COMPILER)
            (tools / "cc").chmod(0o755)
            for source in ROOT / "corpus/inputs/generate.c", ROOT / "bench/tune/stopwatch.c":
                subprocess.run(["gcc", "-O2", source, "-lm", "-o", tools / source.stem], check=True)
            (tools / "idle").write_bytes(subprocess.check_output([tools / "stopwatch"]))
        return tools

    def shell(self, script: str, folder: Path, source: Path) -> None:
        settings = {"CC": "gcc", "SOURCE": str(source)}
        settings["PATH"] = f"{self.tools()}:{os.environ['PATH']}"
        command, quiet = ["sh", "-ec", script], subprocess.DEVNULL
        subprocess.run(command, cwd=folder, env=ENVIRONMENT | settings, stdout=quiet, check=True)


@dataclass(frozen=True)
class Program:
    bench: Bench
    name: str
    workloads: list[str]
    is_kernel: bool
    second: str | None = None  # a workload that no tuner sees
    settings: tuple[str, ...] = ()  # NAME=value, for the runs

    @property
    def environment(self) -> dict[str, str]:
        """A kernel gets huge pages, or page faults would take half of its time."""
        own = dict(setting.split("=", 1) for setting in self.settings)
        return ENVIRONMENT | (HUGE_PAGES if self.is_kernel else {}) | own

    @property
    def ignored(self) -> str | None:
        return VARYING_LINES.get(self.name)

    @property
    def folder(self) -> Path:
        return self.bench.work / "programs" / self.name / "run"

    def build(self, flags: str, tree: str, compiler: str = "gcc") -> bool:
        command = ["timeout", "-s", "KILL", str(BUILD_SECONDS), "sh", "../build.sh", flags, tree]
        done = subprocess.run(
            [*command, compiler], cwd=self.folder, env=ENVIRONMENT, capture_output=True
        )
        return done.returncode == 0

    def install(self, tree: str) -> None:
        """A fresh copy of the executable each time, so that no build keeps lucky pages."""
        for workload in self.workloads:
            target = self.folder / shlex.split(workload)[0]
            target.unlink(missing_ok=True)
            shutil.copy(self.folder / tree / target.relative_to(self.folder / "build"), target)

    def output(self, tree: str) -> str | None:
        """A digest of what the workloads print and write to out*, or None if one fails."""
        self.install(tree)
        digest = hashlib.sha256()
        for workload in self.workloads:
            for path in self.folder.glob("out*"):
                path.unlink()
            command = ["timeout", "-s", "KILL", str(RUN_SECONDS), "sh", "-c", workload]
            done = subprocess.run(
                command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
            if done.returncode:
                return None
            for line in done.stdout.splitlines(keepends=True):
                if not (self.ignored and re.search(self.ignored.encode(), line)):
                    digest.update(line)
            for path in sorted(self.folder.glob("out*")):
                digest.update(path.read_bytes())
        return digest.hexdigest()

    def cycles(self, tree: str) -> float:
        self.install(tree)
        return sum(self.time_workload(workload) for workload in self.workloads)

    def time_workload(self, workload: str) -> float:
        tools = self.bench.tools()
        command = ["taskset", "-c", str(max(os.sched_getaffinity(0))), str(tools / "stopwatch")]
        command += [(tools / "idle").read_text().strip(), "sh", "-c", "exec " + workload]
        for _ in range(TRIES):
            wait_until_alone()
            text = subprocess.check_output(command, cwd=self.folder, env=self.environment)
            cycles, disturbed, _kernel = map(float, text.split())
            if disturbed <= MOST_DISTURBED and is_alone():
                break
        return cycles


def time_rounds(variants: dict[str, tuple[Program, str]], rounds: int) -> dict[str, list[int]]:
    """Each variant is a program and a tree. The rounds are shuffled."""
    cycles: dict[str, list[int]] = {name: [] for name in variants}
    for _ in range(rounds):
        for name in random.sample(list(variants), len(variants)):
            program, tree = variants[name]
            cycles[name].append(round(program.cycles(tree)))
    return cycles


def gain(cycles: dict[str, list[int]], name: str, over: str) -> float:
    return math.log(statistics.median(cycles[over]) / statistics.median(cycles[name]))


def save_results(path: Path, results: Results) -> None:
    rows = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in results.items())
    path.write_text("{\n" + ",\n".join(rows) + "\n}\n")


def is_alone() -> bool:
    return any(Path("/proc/loadavg").read_text().split()[3].startswith("1/") for _ in range(20))


def wait_until_alone() -> None:
    while not is_alone():
        time.sleep(0.05)


def read_recipe(path: Path) -> dict[str, str]:
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    entries = re.split(r"\n(?=\S)", "\n".join(lines))
    pairs = [entry.split(":", 1) for entry in entries if entry.strip()]
    return {key: re.sub(r"\n\s+", "\n", value).strip() for key, value in pairs}


def fetch(bench: Bench, corpus: Path, name: str, recipe: dict[str, str]) -> Path:
    if "folder" in recipe:
        return corpus / recipe["folder"]
    command = [str(bench.perfcast), "collect", "--until", "fetch", "--corpus", str(corpus), name]
    command += ["--sweep", "screen"] if "suite" in recipe else []  # only a sweep takes suites
    subprocess.run([*command, "--work", bench.work], check=True, stdout=subprocess.DEVNULL)
    return bench.work / "sources" / f"{recipe['package']}-{recipe['sha256'][:12]}"


def make_suite(bench: Bench, corpus: Path, name: str, recipe: dict[str, str]) -> Path:
    suite = bench.work / "suites" / name
    if not suite.exists():
        draft = suite.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        bench.shell(recipe["suite"], draft, fetch(bench, corpus, name, recipe))
        draft.rename(suite)
    return suite


def lay_out(program: Program, corpus: Path, name: str, recipe: dict[str, str]) -> None:
    bench, home = program.bench, program.folder.parent
    shutil.rmtree(home, ignore_errors=True)
    program.folder.mkdir(parents=True)
    for folder in home, program.folder:  # for the workloads, and for the builds below them
        (folder / "corpus").symlink_to(corpus)
    source = home / "source"
    if program.is_kernel:
        suite = make_suite(bench, corpus, name, recipe)
        source.mkdir()
        libraries = shlex.join(str(path) for path in suite.glob("*.so"))
        file = shlex.quote(f"{suite}/{program.name.split('/')[1]}.c")
        script = f"$CC -o kernel {file} {libraries} -lm"
    else:
        shutil.copytree(fetch(bench, corpus, name, recipe), source, symlinks=True)
        bench.shell("chmod -R u+w .\n" + recipe.get("configure", ""), source, source)
        script = recipe["build"].replace("make ", "make CC=$CC ")
    compiler = shlex.quote(str(bench.tools() / "cc"))
    (home / "build.sh").write_text(BUILDER.format(compiler=compiler, script=script))
    if not program.build("-O2", "build"):
        raise SystemExit(f"{program.name} does not build; see {home}")
    bench.shell(recipe.get("prepare", ""), program.folder, source)
    (home / "ready").touch()


def open_program(bench: Bench, corpus: Path, name: str) -> Program:
    """`name` is that of a recipe in `corpus`, or SUITE/KERNEL."""
    recipe_name = name.split("/")[0]
    recipe = read_recipe(corpus / "packages" / f"{recipe_name}.recipe")
    is_kernel = "suite" in recipe
    timed, second = WORKLOADS.get(name, (recipe.get("timed", ""), recipe.get("workload second")))
    commands = [recipe[f"workload {key}"] for key in timed.split()]
    program = Program(bench, name, ["build/kernel"] if is_kernel else commands, is_kernel, second)
    if not (program.folder.parent / "ready").exists():
        lay_out(program, corpus.resolve(), recipe_name, recipe)
    return program


def list_options(bench: Bench) -> list[dict[str, Any]]:
    command = [str(bench.perfcast), "tune", "--list", "--cc", "gcc", "--format", "json"]
    options: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["options"]
    return options
