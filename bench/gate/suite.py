"""Builds revisions of real projects, which a manifest outside the repository describes.

The manifest is TOML, with a table for each name in projects.toml:

  repository  the path of a clone
  paths       patterns of the files whose commits count
  since       the first date that counts
  count       how many revisions to take
  leave_out   patterns of files that are not needed, if any
  prepare     shell commands to run in a revision's files first, if any
  sources     the C files, as words for the shell
  flags       for the compiler
  workloads   the program's arguments, once for each workload

In the last four, $SUITE is the manifest's folder.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SETS: dict[str, dict[str, str]] = tomllib.loads((HERE / "projects.toml").read_text())
COMPILE = "cc -O2 -g -w -ffunction-sections -fdata-sections -I. -c"
ABOUT_SPEED = "speed|faster|optimi[sz]|perf|slow|inline|branch|cache"
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C"}


def output_of(words: Sequence[str | Path], folder: Path | None = None) -> str:
    done = subprocess.run(words, cwd=folder, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


@dataclass
class Project:
    name: str
    suite: Path
    work: Path
    repository: str
    paths: str
    since: str
    count: int
    sources: str
    flags: str
    workloads: list[str]
    leave_out: str = ""
    prepare: str = ""

    def git(self, *words: str) -> list[str]:
        return output_of(["git", "-C", self.repository, *words]).split()

    def revisions(self) -> list[str]:
        """Oldest first: its releases and its commits about speed, and others if those are few."""
        log = ["log", "--format=%h", "--abbrev=12", "--no-merges", f"--since={self.since}"]
        paths = ["--", *self.paths.split()]
        released = self.git(*log[:3], "--no-walk", "--tags")
        every = self.git(*log[:3], "--topo-order", "--reverse", f"--since={self.since}")
        wanted = {*released, *self.git(*log, "-i", "-E", f"--grep={ABOUT_SPEED}", *paths)}
        if len(wanted.intersection(every)) < self.count:
            wanted.update(self.git(*log, *paths))
        listed = [commit for commit in every if commit in wanted]
        count = min(self.count, len(listed))
        return [listed[i * (len(listed) - 1) // (count - 1)] for i in range(count)]

    def shell(self, script: str, folder: Path) -> bool:
        environment = os.environ | {"SUITE": str(self.suite)}
        with (folder / "build.log").open("a") as log:
            words = ["sh", "-c", script]
            done = subprocess.run(
                words, cwd=folder, env=environment, stdout=log, stderr=log, check=False
            )
        return done.returncode == 0

    def export(self, revision: str, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        words = ["git", "-C", self.repository, "archive", revision]
        words += [f":!{pattern}" for pattern in self.leave_out.split()]
        self.shell(f"{shlex.join(words)} | tar x", folder)
        self.shell(self.prepare, folder)

    def compile(self, folder: Path, flags: str = "") -> bool:
        return self.shell(f"{COMPILE} {self.flags} {flags} {self.sources}", folder)

    def build(self, revision: str) -> list[Path]:
        """Its object files, or none if it does not build."""
        folder = self.work / self.name / revision
        if not (folder / "done").exists():
            self.export(revision, folder)
            is_built = self.compile(folder) and self.shell("cc -o app *.o -lm", folder)
            (folder / "done").write_text("built" if is_built else "")
        return sorted(folder.glob("*.o")) if (folder / "done").read_text() else []

    def arguments(self, workload: int) -> list[str]:
        words = shlex.split(self.workloads[workload])
        return [word.replace("$SUITE", str(self.suite)) for word in words]


def padding(work: Path, code: int, data: int = 0) -> Path:
    """An object file with so many bytes of code and of each kind of data, which nothing uses."""
    path = work / f"padding-{code}-{data}.o"
    if not path.exists():
        text = f".text\n.p2align 4\nunused_code: .fill {code},1,0xc3\n"
        text += "".join(f"{kind}\n.zero {data}\n" for kind in (".section .rodata", ".data", ".bss"))
        text += '.section .note.GNU-stack,"",@progbits\n'
        subprocess.run(["as", "--no-warn", "-o", path], input=text.encode(), check=True)
    return path


def link(words: Sequence[str | Path], program: Path) -> Path:
    if not program.exists():
        output_of(["cc", "-o", program, *words, "-lm"])
    return program


def absolute(path: str) -> Path:
    return Path(path).resolve()


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("manifest", type=absolute, help="suite.py describes it")
    parser.add_argument("--set", choices=SETS, required=True)
    parser.add_argument("--work", type=absolute, default=ROOT / "build/gate-bench")
    parser.add_argument("--only", nargs="+", metavar="PROJECT")
    return parser


def projects(arguments: argparse.Namespace) -> list[Project]:
    manifest = tomllib.loads(arguments.manifest.read_text())
    arguments.work.mkdir(parents=True, exist_ok=True)
    return [
        Project(name, arguments.manifest.parent, arguments.work, **manifest[name])
        for name in SETS[arguments.set]
        if name in (arguments.only or [name])
    ]
