"""What the benchmarks of `measure` share: their options and inputs, and running it."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LISTED = tomllib.loads((HERE / "clock_programs.toml").read_text())
SHARES = ("retiring", "front_end", "bad_speculation", "back_end")

# Valgrind hides AVX-512, so native runs are kept to the C library's routines that it would choose.
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "LC_ALL": "C",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD",
}


def options(description: str | None, cpu: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--cpu", default=cpu, help="the CPU table (default: %(default)s)")
    parser.add_argument("--work", type=Path, default=ROOT / "build/measure-bench")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run just these")
    return parser


def prepare(work: Path, commands: Iterable[str]) -> None:
    """Fills the work folder with the listed inputs and our own programs."""
    programs = [shlex.split(command)[0] for command in (*commands, *LISTED["inputs"].values())]
    if not all(program.startswith("./") or shutil.which(program) for program in programs):
        sys.exit(f"install these Debian packages: {' '.join(LISTED['packages'].split())}")
    shutil.copytree(ROOT / "corpus/inputs", work, dirs_exist_ok=True)
    for source, name, *flags in (
        (work / "generate.c", "generate"),
        (HERE / "workloads.c", "workloads"),
        (HERE / "workloads.c", "workloads-v3", "-O3", "-march=x86-64-v3"),
    ):
        if not (work / name).exists():
            build = ["cc", "-O2", "-g", *flags, str(source), "-o", str(work / name), "-lm"]
            subprocess.run(build, check=True)
    for name, command in LISTED["inputs"].items():
        if not (work / name).exists():
            made = subprocess.run(command, shell=True, cwd=work, capture_output=True, check=True)
            (work / name).write_bytes(made.stdout)


def simulate(
    arguments: argparse.Namespace, command: list[str], extra: tuple[str, ...] = ()
) -> dict[str, Any]:
    """The JSON of a run in the work folder. Exits if perfcast or the program fails."""
    with tempfile.NamedTemporaryFile("r") as report:
        measure = [str(arguments.perfcast.resolve()), "measure", "--backend", "simulated"]
        measure += ["--cpu", arguments.cpu, "--format", "json", "-o", report.name, *extra]
        run = subprocess.run(
            [*measure, "--", *command],
            cwd=arguments.work,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        result: dict[str, Any] = {} if run.returncode else json.loads(Path(report.name).read_text())
    if not result or result["total"]["exit_status"]:
        sys.exit(f"{command[0]} failed: {run.stderr.decode(errors='replace')[-500:]}")
    return result


def inclusive(result: dict[str, Any], name: str) -> dict[str, Any]:
    """A function's figures, with all that it calls."""
    for function in result["functions"]:
        if function["name"] == name:
            return dict(function["inclusive"])
    sys.exit(f"the run has no function {name}")
