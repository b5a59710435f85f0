#!/usr/bin/env python3
"""Times how soon the editor's carried estimate follows an edit, beside a plain compile of the file.

FILE is a C file of a project with a saved run. Each edit puts a store at the start of the function
with the largest part of that run, or of --function. The server gets no delay and an empty cache,
which a first edit fills with the code that ran.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from client import Client

POLL_SECONDS = 0.01


def busiest_line(client: Client, name: str | None) -> int:
    lines = client.text.splitlines()
    parts = []
    for lens in client.lenses():
        line, title = lens["range"]["start"]["line"], client.title(lens)
        if name and f"{name}(" in lines[line].replace(" ", ""):
            return int(line)
        if "% of the run" in title:
            parts.append((int(title.split("% of the run")[0].split()[-1]), int(line)))
    if not parts:
        raise SystemExit("no function of this file has a part in a saved run")
    return max(parts)[1]


def await_estimate(client: Client, line: int) -> str:
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        (lens,) = (each for each in client.lenses() if each["range"]["start"]["line"] == line)
        if "(carried)" in (title := client.title(lens)):
            return title
        time.sleep(POLL_SECONDS)
    raise SystemExit("no estimate came: is the saved run of this text, with these arguments?")


def time_compile(path: Path, arguments: list[str]) -> float:
    start = time.monotonic()
    subprocess.run(["cc", "-O2", "-g", *arguments, "-c", path, "-o", os.devnull], check=True)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("arguments", nargs="*", help="for the plain compile, after --")
    parser.add_argument("--function")
    parser.add_argument("--edits", type=int, default=7)
    parser.add_argument("--perfcast", default=str(Path(__file__).parents[2] / "build/perfcast"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        client = Client(options.perfcast, {"delay": 0})
        client.open(options.file, options.file.read_text(errors="replace"))
        client.settle()
        line = busiest_line(client, options.function)
        start = client.text.index("{", len("".join(client.text.splitlines(True)[:line]))) + 1
        times, written = [], ""
        for edit in range(options.edits + 1):
            compiled, store = (
                time_compile(options.file, options.arguments),
                f"volatile int v = {edit};",
            )
            began = time.monotonic()
            client.send(client.change(start, start + len(written), written := store))
            title = await_estimate(client, line)
            times.append((time.monotonic() - began, compiled))
            client.settle()
        client.close()
    lags = [estimate - compiled for estimate, compiled in times[1:]]
    print(title)
    print(f"the first edit: {times[0][0]:.2f} s")
    print(f"a plain compile: {statistics.median(each for _, each in times):.2f} s at the median")
    print(
        f"later edits take longer by {statistics.median(lags):.2f} s, and {max(lags):.2f} at most"
    )


if __name__ == "__main__":
    main()
