"""What the benchmarks of `measure` share: their options, and running it."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SHARES = ("retiring", "front_end", "bad_speculation", "back_end")

ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C"}


def options(description: str | None, cpu: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--perfcast", type=Path, default=ROOT / "build/perfcast")
    parser.add_argument("--cpu", default=cpu, help="the CPU table (default: %(default)s)")
    parser.add_argument("--work", type=Path, default=ROOT / "build/measure-bench")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run just these")
    return parser


def simulate(arguments: argparse.Namespace, command: list[str]) -> dict[str, Any]:
    """The JSON of a run in the work folder. Exits if perfcast or the program fails."""
    with tempfile.NamedTemporaryFile("r") as report:
        measure = [str(arguments.perfcast.resolve()), "measure", "--backend", "simulated"]
        measure += ["--cpu", arguments.cpu, "--format", "json", "-o", report.name]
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
