#!/usr/bin/env python3
"""Compares the functions that `perfcast predict` finds with those that GCC compiles.

usage: bench/coverage.py [--perfcast PROGRAM] [--cc GCC] PATH... [-- COMPILER_ARGS]

A PATH is a C file or a folder of them. A function counts as found if its name and line both agree
with GCC's. Functions in headers are left out, and so are files that GCC rejects, which are named.
Exits with 1 if a function is invented or too few are found, and with 2 if nothing was compared.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

# A definition in the output of -aux-info, which has unused and inline functions too. The name is
# the first word that a list of parameters follows.
DEFINITION = re.compile(r"/\* (?P<file>.+?):(?P<line>\d+):[NO]F \*/.*?(?P<name>[\w$]+) \((?!\*)")


class Function(NamedTuple):
    file: Path
    line: int
    name: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.name}"


@dataclass
class Forecast:
    functions: set[Function]
    cpu_seconds: float
    peak_megabytes: float


def c_files(paths: list[Path]) -> list[Path]:
    found = (sorted(path.rglob("*.c")) if path.is_dir() else [path] for path in paths)
    return [file.resolve() for files in found for file in files]


def compiled_functions(compiler: str, file: Path, arguments: list[str]) -> set[Function] | None:
    """The functions that GCC defines in `file` itself, or None if it rejects the file."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "functions")
        command = [compiler, *arguments, "-O0", "-w", "-fsyntax-only", str(file)]
        command += ["-aux-info", str(output)]
        if subprocess.run(command, capture_output=True, check=False).returncode != 0:
            return None
        lines = output.read_text(errors="replace").splitlines()
    entries = (entry for line in lines if (entry := DEFINITION.match(line)))
    functions = (Function(Path(e["file"]).resolve(), int(e["line"]), e["name"]) for e in entries)
    return {function for function in functions if function.file == file}


def forecast(perfcast: str, files: list[Path], arguments: list[str]) -> Forecast:
    """Runs `perfcast predict` on one core."""
    core = min(os.sched_getaffinity(0))
    command = ["taskset", "-c", str(core), perfcast, "predict", "-O0", "--format", "json"]
    command += ["--source-only", *map(str, files), "--", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise ChildProcessError(f"perfcast exited with {process.returncode}")
    functions = {
        Function(Path(entry["file"]).resolve(), entry["line"], entry["name"])
        for entry in json.loads(text)["functions"]
    }
    functions = {function for function in functions if function.file in files}
    return Forecast(functions, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def report(expected: set[Function], result: Forecast, target: float) -> bool:
    missed, invented = expected - result.functions, result.functions - expected
    for label, functions in (("missed", missed), ("invented", invented)):
        for function in sorted(functions):
            print(f"{label}: {function}")
    found = len(expected) - len(missed)
    percent = 100 * found / len(expected)
    milliseconds = 1000 * result.cpu_seconds / max(len(result.functions), 1)
    print(f"found {found} of {len(expected)} ({percent:.2f}%), invented {len(invented)}")
    print(f"{milliseconds:.2f} ms of CPU a function, {result.peak_megabytes:.0f} MB at the peak")
    return percent >= target and not invented


def parse_command_line(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    split = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(
        description=__doc__,
        usage=argparse.SUPPRESS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--perfcast", default=str(Path(__file__).parents[1] / "build/perfcast"))
    parser.add_argument("--cc", default="gcc")
    parser.add_argument("--target", type=float, default=99.5, help="the least percentage found")
    return parser.parse_args(words[:split]), words[split + 1 :]


def main() -> int:
    options, arguments = parse_command_line(sys.argv[1:])
    expected: set[Function] = set()
    files = []
    try:
        for file in c_files(options.paths):
            functions = compiled_functions(options.cc, file, arguments)
            if functions is None:
                print(f"left out, as GCC rejects it: {file}", file=sys.stderr)
            else:
                files.append(file)
                expected |= functions
        if not expected:
            print("coverage: GCC compiled no functions", file=sys.stderr)
            return 2
        result = forecast(options.perfcast, files, arguments)
    except OSError as error:
        print(f"coverage: {error}", file=sys.stderr)
        return 2
    return 0 if report(expected, result, options.target) else 1


if __name__ == "__main__":
    sys.exit(main())
