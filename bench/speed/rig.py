"""What the parts of the benchmark run: perfcast, its inputs, our probes and PyTorch."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from timing import CORES, Cost, Words

T = TypeVar("T")
ROOT = Path(__file__).resolve().parents[2]
LUA_MACRO = "-DLUA_USE_LINUX"
# Packages of the corpus whose C files come to a million lines, with no amalgamation among them.
MILLION = "bearssl glpk gnugo grep gts libwebp m4 nauty phylip scotch sgt-puzzles"


@dataclass
class Rig:
    build: Path
    sources: Path
    sqlite: Path
    python: str
    scratch: Path
    most_rounds: int

    def in_turns(self, rounds: int, tasks: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
        results: dict[str, list[T]] = {name: [] for name in tasks}
        for _ in range(min(rounds, self.most_rounds)):
            for name, task in tasks.items():
                results[name].append(task())
        return results

    def package(self, name: str) -> Path:
        found = sorted(path for path in self.sources.glob(f"{name}-*") if path.is_dir())
        if not found:
            raise SystemExit(f"no {name} in {self.sources}; `perfcast eval` and `train` fetch it")
        return found[0]

    @cached_property
    def lua(self) -> list[Path]:
        return sorted((self.package("lua5.4") / "src").glob("*.c"))

    def predict(self, files: list[Path], *options: str) -> Words:
        arguments = [LUA_MACRO] if files[0].name == self.lua[0].name else []
        return [self.build / "perfcast", "predict", *files, *options, "--", *arguments]

    def million_lines(self) -> list[Path]:
        """Sorted by size, so that every tenth file makes a tenth of the lines."""
        files = [path for name in MILLION.split() for path in self.package(name).rglob("*.c")]
        return sorted(files, key=lambda path: (path.stat().st_size, path))

    @cached_property
    def probes(self) -> Path:
        """Their folder, once they are built."""
        command: Words = ["cmake", "--build", self.build, "-t", "speed_networks", "speed_products"]
        subprocess.run(command, stdout=sys.stderr, check=True)
        return self.build

    def networks(self, task: str) -> str:
        model = ROOT / "models/forecast.model"
        command: Words = [self.probes / "speed_networks", task, model, LUA_MACRO, *self.lua]
        return subprocess.check_output(command, text=True)

    def ask_ours(self, task: str) -> Cost:
        return Cost(*map(float, self.networks(task).split()))

    @cached_property
    def pytorch(self) -> subprocess.Popen[str]:
        dump = self.scratch / "lua.jsonl"
        dump.write_text(self.networks("dump"))
        command: Words = [self.python, "-B", ROOT / "research/parity/speed.py", dump]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        if not child.stdout or child.stdout.readline() != "ready\n":
            raise SystemExit("PyTorch did not start; name a Python that has it with --python")
        return child

    def ask_pytorch(self, task: str, threads: int) -> Cost:
        assert self.pytorch.stdin and self.pytorch.stdout
        print(task, threads, file=self.pytorch.stdin, flush=True)
        return Cost(*map(float, self.pytorch.stdout.readline().split()))

    def close(self) -> None:
        if "pytorch" in vars(self):
            self.pytorch.communicate()


def count_lines(files: list[Path]) -> int:
    return sum(path.read_bytes().count(b"\n") for path in files)


def keep_to_two_cores() -> None:
    if len(CORES) < 2:
        raise SystemExit("this benchmark needs two cores")
    del CORES[2:]
    os.sched_setaffinity(0, CORES)
