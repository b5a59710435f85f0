"""The gate's rivals: what Cachegrind counts of a run."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from suite import ENVIRONMENT

# Fixed, as the tools that gate on Cachegrind have them, so that the host's caches do not count.
CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
# KCachegrind's "cycle estimation".
CYCLES = {"Ir": 1, "Bcm": 10, "Bim": 10, "I1mr": 10, "D1mr": 10, "D1mw": 10}
CYCLES |= {"ILmr": 100, "DLmr": 100, "DLmw": 100}


def run_cachegrind(
    program: Path, arguments: list[str], variables: dict[str, str]
) -> dict[str, Any]:
    """Its `instructions`, its `cycles`, and the instructions of its `functions`."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as output:
        tool = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", *CACHES]
        words = [*tool, f"--cachegrind-out-file={output.name}", str(program), *arguments]
        subprocess.run(words, env=ENVIRONMENT | variables, capture_output=True, check=True)
        lines = output.read().splitlines()
    events, totals = (
        next(line for line in lines if line.startswith(key)).split()[1:]
        for key in ("events:", "summary:")
    )
    counts = dict(zip(events, map(int, totals), strict=True))
    functions: Counter[str] = Counter()
    function = ""
    for line in lines:
        if line.startswith("fn="):
            function = line.removeprefix("fn=").split(".")[0]
        elif line[:1].isdigit():
            functions[function] += int(line.split()[1])
    cycles = sum(weight * counts[event] for event, weight in CYCLES.items())
    return {"instructions": counts["Ir"], "cycles": cycles, "functions": functions}
