#!/usr/bin/env python3
"""Times `perfcast lsp` on real files, and checks it after many random edits. See docs/editor.md.

usage: editor.py [--model FILE] [--edits N] [--soak N] FILE... [-- COMPILER_ARGS]
"""

import argparse
import random
import re
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from client import Client

SCREEN_LINES = 60
STARTS = 10
TYPED = " total += data[i] * 3;"
SCRAPS = ["{", "}", "(", ")", ";", "/*", "*/", '"', "\n", "\\\n", "\n#if 0\n", "\n#endif\n"]
SCRAPS += ["\n#define rc }\n", "\n#include <math.h>\n", "typedef int len;", "int f(void) {", "x"]


def spread(seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    figures = f"median {1e3 * cuts[49]:.1f} ms, 95th percentile {1e3 * cuts[94]:.1f}"
    return f"{figures}, longest {1e3 * max(seconds):.1f} ({len(seconds)} times)"


def line_of(lens: Any) -> int:
    return int(lens["range"]["start"]["line"])


def time_first_screen(program: str, settings: dict[str, Any], path: Path, text: str) -> float:
    """From starting the server. The screen is the fullest one, since the top may be empty."""
    start = time.perf_counter()
    client = Client(program, settings)
    client.open(path, text)
    lenses = client.lenses()
    screens = ([b for b in lenses if 0 <= line_of(b) - line_of(a) < SCREEN_LINES] for a in lenses)
    for lens in max(screens, key=len):
        client.title(lens)
    seconds = time.perf_counter() - start
    client.close()
    return seconds


def statement_ends(text: str) -> list[int]:
    """The ends of the indented lines that end in a semicolon, so each such line is as likely."""
    return [match.end() for match in re.finditer(r"^[ \t]+[^\s*/#].*;$", text, re.MULTILINE)]


def time_edits(client: Client, count: int, rng: random.Random) -> tuple[list[float], list[float]]:
    """Types a statement a key at a time, and takes it out again. A key counts only if it made a
    new forecast, so a place outside the active functions is passed over. Returns each key's elapsed
    time, and the server's CPU time for it."""
    seconds: list[float] = []
    cpu: list[float] = []
    places = statement_ends(client.text)
    while len(seconds) < count:
        place = rng.choice(places)
        line = client.position(place)["line"]
        above = [lens for lens in client.lenses() if line_of(lens) <= line]
        span = {"start": client.position(place), "end": client.position(place)}
        asked = {"textDocument": {"uri": client.uri}, "range": span, "context": {}}
        offers = client.ask("textDocument/codeAction", asked)
        if not above or offers[0]["arguments"][1:] != [line_of(above[-1])]:
            continue
        for typed, key in enumerate(TYPED):
            message = client.change(place + typed, place + typed, key)
            cpu_start, start = client.cpu_seconds(), time.perf_counter()
            client.send(message)
            title = client.title([lens for lens in client.lenses() if line_of(lens) <= line][-1])
            if key != " " and "from source" in title:
                seconds.append(time.perf_counter() - start)
                cpu.append(client.cpu_seconds() - cpu_start)
        client.send(client.change(place, place + len(TYPED), ""))
    return seconds, cpu


def random_edits(client: Client, rng: random.Random) -> Iterator[tuple[int, int, str]]:
    """Bursts of damage anywhere. Nearly all are undone, or the file would soon be one comment."""
    while True:
        undo = []
        for _ in range(rng.randint(1, 6)):
            start = rng.randrange(len(client.text))
            end = min(start + rng.choice([0, 0, 1, 8, 300]), len(client.text))
            source = rng.randrange(len(client.text))
            pasted = client.text[source : source + rng.randrange(200)]
            new = rng.choice([rng.choice(SCRAPS), pasted, f" name{rng.getrandbits(32)} ", ""])
            undo.append((start, start + len(new), client.text[start:end]))
            yield start, end, new
        yield from reversed(undo)
        if rng.random() < 0.1:
            place = rng.choice(statement_ends(client.text))
            yield place, place, rng.choice([" ", " /* note */", "\n", TYPED, " if ("])


def soak(program: str, settings: dict[str, Any], path: Path, text: str, count: int) -> bool:
    client, rng = Client(program, settings), random.Random(1)
    client.open(path, text)
    client.settle()
    sizes, is_same = [], True
    for done, edit in zip(range(1, count + 1), random_edits(client, rng), strict=False):
        line = client.position(edit[0])["line"]
        client.send(client.change(*edit))
        for lens in client.lenses():
            if abs(line_of(lens) - line) < SCREEN_LINES:
                client.title(lens)
        if done % (count // 10) == 0:
            fresh = Client(program, settings)
            fresh.open(path, client.text)
            for each in (client, fresh):
                each.settle()
            is_same &= client.answers() == fresh.answers()
            sizes.append(f"{client.megabytes('VmRSS'):.0f}")
            fresh.close()
    verdict = "equal" if is_same else "DIFFER FROM"
    print(f"  {count} edits: at each tenth, its answers {verdict} those of a fresh server")
    print(f"  resident MB at each tenth: {' '.join(sizes)}; peak {client.megabytes('VmHWM'):.0f}")
    print(f"  functions at the end: {len(client.lenses())}")
    client.close()
    return is_same


def time_file(program: str, settings: dict[str, Any], path: Path, text: str, edits: int) -> None:
    starts = [time_first_screen(program, settings, path, text) for _ in range(STARTS)]
    print(f"  start to first screen: {spread(starts)}")
    client = Client(program, settings)
    start = time.perf_counter()
    client.open(path, text)
    client.settle()
    seconds = time.perf_counter() - start
    titles = [client.title(lens) for lens in client.lenses()]
    compiled = sum("(predicted)" in title for title in titles)
    print(f"  background work: {seconds:.1f} s; {compiled} of {len(titles)} functions compiled")
    elapsed, cpu = time_edits(client, edits, random.Random(1))
    print(f"  edit to new forecast: {spread(elapsed)}")
    print(f"  the server's CPU time in that: {spread(cpu)}")
    client.close()


def main() -> int:
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--program", default=str(Path(__file__).parents[2] / "build/perfcast"))
    parser.add_argument("--model", type=Path, help="in place of the shipped one")
    parser.add_argument("--edits", type=int, default=1000, help="keys to time; 0 for none")
    parser.add_argument("--soak", type=int, default=0, help="random edits to make")
    options = parser.parse_args(words[:split])
    settings = {"level": "O2", "compilerArguments": words[split + 1 :]}
    if options.model:
        settings["model"] = str(options.model.resolve())
    is_sound = True
    for path in options.files:
        text = path.read_text("latin-1").encode("ascii", "replace").decode()
        print(f"{path.name}: {len(text.splitlines())} lines", flush=True)
        if options.edits:
            time_file(options.program, settings, path, text, options.edits)
        if options.soak:
            is_sound &= soak(options.program, settings, path, text, max(options.soak, 10))
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
