"""Timed runs, and figures with their spread."""

import os
import pty
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Words = Sequence[str | Path]
CORES = sorted(os.sched_getaffinity(0))


class Cost(NamedTuple):
    wall: float
    cpu: float  # user and system, with the children's


class Figure(NamedTuple):
    name: str
    value: str
    target: str = ""
    is_met: bool = True


def start(
    command: Words, cores: Sequence[int], errors: int = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    """A child inherits our cores. Setting them in the child would need a slower way to start it."""
    os.sched_setaffinity(0, cores)
    try:
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
    finally:
        os.sched_setaffinity(0, CORES)


def finish(child: subprocess.Popen[bytes]) -> float:
    """Returns its CPU time."""
    complaint = child.stderr.read().decode(errors="replace") if child.stderr else ""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"{str(child.args)[:200]} failed: {complaint}")
    return usage.ru_utime + usage.ru_stime


def run(command: Words, cores: int = 1) -> Cost:
    began = time.perf_counter()
    cpu = finish(start(command, CORES[:cores]))
    return Cost(time.perf_counter() - began, cpu)


def run_twice_at_once(command: Words) -> Cost:
    began = time.perf_counter()
    cpu = sum(map(finish, [start(command, [core]) for core in CORES[:2]]))
    return Cost(time.perf_counter() - began, cpu)


def longest_silence(command: Words) -> float:
    """In seconds, of standard error on a terminal."""
    ours, theirs = pty.openpty()
    moments = [time.perf_counter()]
    child = start(command, CORES[:2], theirs)
    os.close(theirs)
    try:
        while os.read(ours, 4096):
            moments.append(time.perf_counter())
    except OSError:  # how a terminal tells that its other end has closed
        pass
    finish(child)
    os.close(ours)
    moments.append(time.perf_counter())
    return max(later - earlier for earlier, later in zip(moments, moments[1:], strict=False))


def ratios(above: Sequence[float], below: Sequence[float]) -> list[float]:
    """Within each round."""
    return [a / b for a, b in zip(above, below, strict=True)]


def figure(
    name: str,
    values: Sequence[float],
    unit: str = "",
    least: float | None = None,
    most: float | None = None,
) -> Figure:
    """The median, the range and the count. The median is held to any bounds."""
    middle = statistics.median(values)
    value = f"{middle:.3g}{unit}"
    if len(values) > 1:
        value += f" ({min(values):.3g} to {max(values):.3g}, n={len(values)})"
    if least is not None:
        return Figure(name, value, f"at least {least:g}{unit}", middle >= least)
    if most is not None:
        return Figure(name, value, f"at most {most:g}{unit}", middle <= most)
    return Figure(name, value)
