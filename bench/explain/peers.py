"""What Cachegrind and llvm-mca say about a pair: a line with its stall, and a cost.

Neither gives such an answer by itself, so these are the plainest readings of their output.
"""

import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from pairs import Pair


@dataclass(frozen=True)
class Reading:
    line: int
    stall: str
    cost: float


def cachegrind(pair: Pair, side: str) -> Reading:
    """Runs the driver. The weights are those of KCachegrind's cycle estimate."""
    program = pair.program(side)
    output = program.with_suffix(".cachegrind")
    command = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes"]
    command += ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
    subprocess.run(
        [*command, f"--cachegrind-out-file={output}", program, "1"], check=True, capture_output=True
    )
    weights = {"Ir": ("retiring", 1), "I1mr": ("front_end", 10), "ILmr": ("front_end", 100)}
    weights |= {event: ("back_end", 10) for event in ("D1mr", "D1mw")}
    weights |= {event: ("back_end", 100) for event in ("DLmr", "DLmw")}
    weights |= {event: ("bad_speculation", 10) for event in ("Bcm", "Bim")}
    events: list[str] = []
    lines: dict[int, Counter[str]] = defaultdict(Counter)
    file, total = "", 0
    for text in output.read_text().splitlines():
        if text.startswith("events:"):
            events = text.split()[1:]
        file = text[3:] if text.startswith("fl=") else file
        if not text[:1].isdigit() or file == "???" or file.endswith("harness.c"):
            continue
        line, *counts = map(int, text.split())
        for event, count in zip(events, counts, strict=False):
            stall, weight = weights.get(event, ("retiring", 0))
            total += weight * count
            if file == f"{program}.c":
                lines[line][stall] += weight * count
    line = max(lines, key=lambda number: lines[number].total())
    return Reading(line, lines[line].most_common(1)[0][0], total)


def innermost_loop(source: Path) -> list[tuple[int, str]]:
    """The instructions, with their lines, of the longest of the most deeply nested loops."""
    command = ["gcc", "-O2", "-g1", "-S", str(source), "-o", "-"]
    code: list[tuple[int, str]] = []
    labels: dict[str, int] = {}
    loops: dict[int, int] = {}
    line = 0
    for text in subprocess.check_output(command, text=True).splitlines():
        words = text.split()
        if text.startswith("\t.loc "):
            line = int(words[2])
        elif text.endswith(":"):
            labels[text[:-1]] = len(code)
        elif re.match(r"\t[a-z]", text):
            code.append((line, text))
            if words[0].startswith("j") and words[1] in labels:
                loops[labels[words[1]]] = len(code)
    spans = list(loops.items()) or [(0, len(code))]
    start, end = max(
        spans, key=lambda own: (sum(a <= own[0] and own[1] <= b for a, b in spans), own[1] - own[0])
    )
    return code[start:end]


def llvm_mca(pair: Pair, side: str) -> Reading:
    """The cost is for one round, however much work that does. The line is that of the first
    instruction on the critical sequence, or else the one with most instructions."""
    loop = innermost_loop(pair.source(side))
    command = ["llvm-mca", "-mcpu=skylake-avx512", "-iterations=50", "-bottleneck-analysis"]
    text = "\n".join(instruction for _, instruction in loop) + "\n"
    report = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    cycles = re.findall(r"Total Cycles:\s+(\d+)", report)[0]
    pressure = re.search(r"backend pressure increase \[ ([\d.]+)%", report)
    critical = re.search(r"^ \+----> (\d+)\.", report, re.MULTILINE)
    line = (
        loop[int(critical[1])][0] if critical else Counter(n for n, _ in loop).most_common(1)[0][0]
    )
    return Reading(
        line, "back_end" if pressure and float(pressure[1]) > 20 else "retiring", float(cycles)
    )
