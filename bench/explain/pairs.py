"""The pairs of the benchmark: a slow function and its fix, in one file with a driver.

`#ifndef AFTER` holds the slow version, and its `#else` the fix. A comment such as
`/* STALL back_end */` marks each line that is a right answer. `#ifdef DRIVER` holds what pair.h
asks for. The tools get each version alone, with neither the marks nor the driver.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SIDES = ("before", "after")
MARK = re.compile(r"\s*/\* STALL (\w+) \*/")


@dataclass(frozen=True)
class Pair:
    path: Path
    work: Path

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    @property
    def answers(self) -> set[tuple[int, str]]:
        """Each right line with its stall."""
        marks = enumerate(map(MARK.search, self.path.read_text().splitlines()), 1)
        return {(number, mark[1]) for number, mark in marks if mark}

    def source(self, side: str) -> Path:
        """One version, with its lines where they are in the pair's file."""
        lines, kept = [], [True]
        for line in self.path.read_text().splitlines():
            is_ours = True
            if line in ("#ifndef AFTER", "#ifdef DRIVER"):
                kept.append(line == "#ifndef AFTER" and side == "before")
            elif line == "#else" and len(kept) > 1:
                kept[-1] = not kept[-1]
            elif line == "#endif" and len(kept) > 1:
                kept.pop()
            else:
                is_ours = False
            lines.append(MARK.sub("", line) if all(kept) and not is_ours else "")
        path = self.work / self.name / f"{side}.c"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n")
        return path

    def program(self, side: str) -> Path:
        """The driver's own copies of the functions are weak, so it calls those of `source`."""
        source = self.source(side)
        program, driver = source.with_suffix(""), source.with_suffix(".driver.o")
        macros = ["-DDRIVER", *(["-DAFTER"] if side == "after" else []), f"-I{HERE}"]
        subprocess.run(["gcc", "-O0", *macros, "-c", self.path, "-o", driver], check=True)
        subprocess.run(["objcopy", "--weaken", driver], check=True)
        parts = [source, driver, HERE / "harness.c"]
        subprocess.run(["gcc", "-O2", "-g", *parts, "-lm", "-o", program], check=True)
        return program


def list_pairs(work: Path, patterns: list[str]) -> list[Pair]:
    paths = {path for pattern in patterns for path in (HERE / "pairs").glob(f"{pattern}.c")}
    return [Pair(path, work.resolve()) for path in sorted(paths)]
