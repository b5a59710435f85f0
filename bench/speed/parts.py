"""The parts of the benchmark. Within one, the things compared take turns."""

import functools
import json
import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rig import LUA_MACRO, ROOT, Rig, count_lines
from timing import (
    Cost,
    Figure,
    Words,
    figure,
    longest_silence,
    ratios,
    run,
    run_twice_at_once,
)

Figures = Iterator[Figure]


def cpu(costs: list[Cost]) -> list[float]:
    return [cost.cpu for cost in costs]


def wall(costs: list[Cost]) -> list[float]:
    return [cost.wall for cost in costs]


def count_functions(rig: Rig, files: list[Path]) -> int:
    command = rig.predict(files, "--source-only", "--format", "json")
    return len(json.loads(subprocess.check_output(command))["functions"])


def gcc(rig: Rig) -> Figures:
    """GCC takes a minute over sqlite3.c, so one run of that stands for every round."""
    for name, files in ("Lua", rig.lua), ("sqlite3.c", [rig.sqlite]):
        ours = partial(run, rig.predict(files, "--source-only"))
        theirs = partial(run, ["gcc", "-O2", "-w", "-c", LUA_MACRO, *files])
        functions = count_functions(rig, files)
        once = len(files) == 1
        tasks: dict[str, Callable[[], Cost]] = {"ours": ours, "gcc": theirs, "again": ours}
        if once:
            tasks["gcc"] = functools.cache(theirs)
        times = {who: cpu(own) for who, own in rig.in_turns(3 if once else 5, tasks).items()}
        each = [1000 * seconds / functions for seconds in times["ours"]]
        yield figure(f"{name}: `gcc -O2 -c`, CPU", times["gcc"][: 1 if once else None], " s")
        yield figure(f"{name}: from source, CPU for each of {functions:,} functions", each, " ms")
        yield figure(f"{name}: that over GCC's", ratios(times["ours"], times["gcc"]), most=0.05)
        yield figure(f"{name}: that over itself", ratios(times["ours"], times["again"]))


def pytorch(rig: Rig) -> Figures:
    command, functions = rig.predict(rig.lua, "--source-only"), count_functions(rig, rig.lua)
    tasks = {
        f"{mode}{threads}": partial(rig.ask_pytorch, mode, threads)
        for mode in ("eager", "script")
        for threads in (1, 2)
    }
    theirs = list(tasks)
    tasks |= {task: partial(rig.ask_ours, task) for task in ("full", "packed")}
    tasks |= {"predict1": partial(run, command), "predict2": partial(run, command, 2)}
    costs = rig.in_turns(5, tasks)
    on_one = list(map(min, cpu(costs["eager1"]), cpu(costs["script1"])))
    on_two = [min(each) for each in zip(*(wall(costs[name]) for name in theirs), strict=True)]
    packed, whole = cpu(costs["packed"]), cpu(costs["predict1"])
    rows = {"PyTorch's network": on_one, "Ours in full precision": cpu(costs["full"])}
    for name, own in (rows | {"Ours, packed": packed, "All of `predict`": whole}).items():
        yield figure(f"{name}, CPU a function", [1000 * each / functions for each in own], " ms")
    yield figure("PyTorch's network over ours", ratios(on_one, packed), least=5)
    name = "PyTorch's network over all of `predict`"
    yield figure(f"{name}, CPU on one core", ratios(on_one, whole), least=5)
    yield figure(f"{name}, elapsed on two", ratios(on_two, wall(costs["predict2"])), least=5)


def training(rig: Rig) -> Figures:
    tasks = {}
    for threads in 1, 2:
        tasks[f"ours{threads}"] = partial(rig.ask_ours, f"epoch{threads}")
        tasks[f"theirs{threads}"] = partial(rig.ask_pytorch, "epoch", threads)
    times = {name: wall(costs) for name, costs in rig.in_turns(5, tasks).items()}
    for threads, name in (1, "one core"), (2, "two cores"):
        ours, theirs = times[f"ours{threads}"], times[f"theirs{threads}"]
        yield figure(f"An epoch, {name}", ours, " s")
        yield figure(f"PyTorch's over ours, {name}", ratios(theirs, ours), least=1)
    yield figure("One core's over two's", ratios(times["ours1"], times["ours2"]), least=1.8)


def cores(rig: Rig) -> Figures:
    cases = [
        ("Lua, from source", rig.predict(rig.lua, "--source-only"), 9),
        ("sqlite3.c, from source", rig.predict([rig.sqlite], "--source-only"), 5),
        ("Lua, compiled", rig.predict(rig.lua, "--no-cache"), 2),
    ]
    for name, command, rounds in cases:
        tasks = {"one": partial(run, command), "two": partial(run, command, 2)}
        if rounds > 2:
            tasks["apart"] = partial(run_twice_at_once, command)
        times = {who: wall(own) for who, own in rig.in_turns(rounds, tasks).items()}
        yield figure(
            f"{name}: one core's over two's", ratios(times["one"], times["two"]), least=1.8
        )
        if "apart" in times:
            limit = [2 * ratio for ratio in ratios(times["one"], times["apart"])]
            yield figure(f"{name}: what two separate runs gain", limit)


def start(rig: Rig) -> Figures:
    options = {"from source": ["--source-only"], "compiled": ["--no-cache"], "cached": []}
    demo = [ROOT / "examples/demo.c"]
    tasks = {name: partial(run, rig.predict(demo, *own), 2) for name, own in options.items()}
    tasks["`gcc -O2 -c` alone"] = partial(run, ["gcc", "-O2", "-c", *demo], 2)
    rig.in_turns(1, tasks)
    for name, costs in rig.in_turns(21, tasks).items():
        times = [1000 * seconds for seconds in wall(costs)]
        yield figure(f"demo.c, {name}", times, " ms", most=30 if name in options else None)


def peak_megabytes(rig: Rig, command: Words) -> float:
    """By way of time(1), since a child of ours would start with our own peak."""
    report = rig.scratch / "peak"
    run(["/usr/bin/time", "-f", "%M", "-o", report, *command], 2)
    return int(report.read_text()) / 1024


def scale(rig: Rig) -> Figures:
    sets = {"all": rig.million_lines()}
    sets["tenth"] = sets["all"][5::10]
    commands = {name: rig.predict(files, "--source-only") for name, files in sets.items()}
    costs = rig.in_turns(3, {name: partial(run, own, 2) for name, own in commands.items()})
    lines = {name: count_lines(files) for name, files in sets.items()}
    paces = {name: [seconds / lines[name] for seconds in wall(costs[name])] for name in sets}
    for name in sets:
        yield figure(f"{lines[name]:,} lines, two cores", wall(costs[name]), " s")
    yield figure("Time a line, over the tenth's", ratios(paces["all"], paces["tenth"]), most=1.2)
    for form in "text", "json":
        command = rig.predict(sets["all"], "--source-only", "--format", form)
        yield figure(f"Peak memory, as {form}", [peak_megabytes(rig, command)], " MB", most=500)
    yield figure("Longest wait for progress", [longest_silence(commands["all"])], " s")
    command = rig.predict([rig.sqlite], "--source-only")
    yield figure("Peak memory for sqlite3.c", [peak_megabytes(rig, command)], " MB")


def cache(rig: Rig) -> Figures:
    copy = shutil.copytree(rig.lua[0].parent, rig.scratch / "lua")
    command = rig.predict(sorted(copy.glob("*.c")), "--verbose")

    def timed(change: Callable[[], object]) -> tuple[float, int]:
        change()
        before = os.times()
        said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        after = os.times()
        seconds = after.children_user + after.children_system
        return seconds - before.children_user - before.children_system, said.count(" -c ")

    def edit() -> None:
        with (copy / "ltable.c").open("a") as file:
            print("/* edited */", file=file)

    changes: dict[str, Callable[[], object]] = {
        "first run": partial(shutil.rmtree, rig.scratch / "cache", ignore_errors=True),
        "nothing changed": lambda: None,
        "one file edited": edit,
    }
    results = rig.in_turns(3, {name: partial(timed, change) for name, change in changes.items()})
    for (name, own), most in zip(results.items(), (None, 0, 1), strict=True):
        yield figure(f"Lua, {name}: CPU", [seconds for seconds, _ in own], " s")
        yield figure(f"Lua, {name}: files compiled", [count for _, count in own], most=most)


def products(rig: Rig) -> Figures:
    """OpenBLAS is held to AVX2 too, where ours is."""
    for name, settings in {
        "this CPU's best": {},
        "AVX2": {"PERFCAST_KERNELS": "avx2", "OPENBLAS_CORETYPE": "Haswell"},
    }.items():
        environment = os.environ | settings | {"OPENBLAS_NUM_THREADS": "1"}
        found = defaultdict(list)
        for _ in range(3):
            text = subprocess.check_output(
                [rig.probes / "speed_products"], env=environment, text=True
            )
            for shape, ours, theirs in (line.split("\t") for line in text.splitlines()):
                found[shape].append(float(theirs) / float(ours))
        for shape, values in found.items():
            yield figure(f"OpenBLAS's over ours, {name}: {shape}", values)


PARTS = {
    part.__name__: part for part in (gcc, pytorch, training, cores, start, scale, cache, products)
}
