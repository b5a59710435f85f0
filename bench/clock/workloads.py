"""Builds the listed workloads from the corpus's recipes, and runs them in their input folders."""

import argparse
import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CORPORA = ROOT / "corpus", ROOT / "bench/advice/corpus"
TIMINGS = ROOT / "data/clock"
LISTED = tomllib.loads((HERE / "workloads.toml").read_text())
LONGER: dict[str, str] = LISTED.pop("longer")
LISTED = {name: workloads.split() for name, workloads in LISTED.items()}

# Valgrind hides AVX-512, so native runs are kept to the C library's routines that it would choose.
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "LC_ALL": "C",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD",
}


@dataclass
class Workload:
    name: str
    folder: Path
    words: list[str]  # with its redirections

    def run(self, prefix: list[str]) -> None:
        """Runs it after `prefix`, with an output file that is new. Exits if that fails."""
        words, streams = list(self.words), {"<": Path(os.devnull), ">": Path(os.devnull)}
        while len(words) > 2 and words[-2] in streams:
            streams[words[-2]] = self.folder / words[-1]
            del words[-2:]
        for old in (*self.folder.glob("out*"), *self.folder.glob("out/*")):
            if old.is_file():
                old.unlink()
        with streams["<"].open("rb") as given, streams[">"].open("wb") as taken:
            done = subprocess.run(
                prefix + words,
                cwd=self.folder,
                env=ENVIRONMENT,
                stdin=given,
                stdout=taken,
                stderr=subprocess.PIPE,
                check=False,
            )
        if done.returncode:
            sys.exit(f"{self.name} failed: {done.stderr.decode(errors='replace')[-500:]}")


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--perfcast", type=absolute, default=ROOT / "build/perfcast")
    parser.add_argument("--work", type=absolute, default=ROOT / "build/clock-bench")
    parser.add_argument("--only", nargs="+", metavar="PREFIX", help="run just these workloads")
    return parser


def absolute(path: str) -> Path:
    return Path(path).resolve()


def compile_once(source: Path, program: Path) -> Path:
    if not program.exists():
        subprocess.run(["cc", "-O2", "-g", source, "-o", program, "-lm"], check=True)
    return program


def time_once(work: Path, workload: Workload) -> float:
    stopwatch = compile_once(HERE / "stopwatch.c", work / "stopwatch")
    workload.run([str(stopwatch), str(work / "cycles")])
    return float((work / "cycles").read_text())


def corpus_of(recipe: str) -> Path:
    return next(corpus for corpus in CORPORA if (corpus / f"packages/{recipe}.recipe").exists())


def recipe_value(recipe: str, key: str) -> str:
    text = (corpus_of(recipe) / f"packages/{recipe}.recipe").read_text()
    found = re.search(rf"^{re.escape(key)}:(.*(?:\n[ \t].*)*)", text, re.MULTILINE)
    return found[1] if found else ""


def make_inputs(work: Path, recipe: str, level: str) -> Path:
    """As in `perfcast collect`, the -O2 build makes the inputs of both levels."""
    folder = work / "programs" / recipe / f"inputs-{level}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(draft)
        draft.mkdir()
        (draft / "build").symlink_to("../O2")
        compile_once(ROOT / "corpus/inputs/generate.c", work / "generate")
        environment = ENVIRONMENT | {"PATH": f"{work}:{ENVIRONMENT['PATH']}"}
        script = recipe_value(recipe, "prepare")
        subprocess.run(["sh", "-ec", script], cwd=draft, env=environment, check=True)
        (draft / "build").unlink()
        (draft / "build").symlink_to(f"../{level}")
        draft.rename(folder)
    return folder


def prepare(arguments: argparse.Namespace, names: list[str]) -> list[Workload]:
    names = [name for name in names if name.startswith(tuple(arguments.only or [""]))]
    if not names:
        sys.exit("no workload is left to run")
    work, workloads = arguments.work, []
    for name in names:
        recipe, workload, level = name.split("/")
        if not (work / "programs" / recipe / f"inputs-{level}").exists():
            build = ["collect", "--until", "build", "--work", work, "--data", work / "data", recipe]
            build += ["--corpus", corpus_of(recipe)]
            subprocess.run([arguments.perfcast, *build], cwd=ROOT, stdout=sys.stderr, check=True)
        words = shlex.split(LONGER.get(name) or recipe_value(recipe, f"workload {workload}"))
        workloads.append(Workload(name, make_inputs(work, recipe, level), words))
    return workloads
