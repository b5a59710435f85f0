#!/usr/bin/env python3
"""Compares both networks with PyTorch: outputs, loss, gradients, and weights after AdamW.

usage: research/parity/check.py [--build DIR] [--save FILE]

Builds probe.c against the libraries in DIR. Ours is in single precision and PyTorch in double. A
difference is the largest in a tensor, as a part of that tensor's largest value. Dropout is off,
since the two draw different numbers. Exits with 1 on a mismatch or a NaN.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import torch
from dump import Dump, split_block
from gcn import REDUCTIONS, Gcn
from ggnn import Ggnn
from torch import Tensor

HERE = Path(__file__).resolve().parent
CASES = [
    *product(["ggnn"], ["1", "7", "8", "9", "17", "33"], ["symbols", "numbers"]),
    *product(["gcn"], ["1", "3", "7", "8"], REDUCTIONS, REDUCTIONS),
]
TOLERANCE = 1e-4
# AdamW divides a gradient by its own size, and so magnifies the rounding of one that is near zero.
TOLERANCE_OF_WEIGHTS = 1e-3
LEAST_SCALE = 1e-6


class Pair(NamedTuple):
    quantity: str
    where: str
    ours: Tensor
    theirs: Tensor

    def difference(self) -> float:
        """Infinite if either side holds a NaN."""
        ours, theirs = self.ours.flatten(), self.theirs.detach().flatten()
        value = float((ours - theirs).abs().max() / theirs.abs().max().clamp(min=LEAST_SCALE))
        return value if math.isfinite(value) else math.inf


def build_probe(build: Path, probe: Path) -> None:
    command = [os.environ.get("CC", "cc"), "-std=c17", "-I", str(HERE.parents[1] / "src")]
    command += [str(HERE / "probe.c"), "-o", str(probe), "-L", str(build)]
    command += ["-lmodule_nn", "-lmodule_base"]
    subprocess.run([*command, "-lm", "-pthread"], check=True)


def replay(network: Ggnn | Gcn, dump: Dump) -> Iterator[Pair]:
    """Does what the probe did. Each pair holds only until the next is asked for."""
    network.load_state_dict(split_block(dump["weights"], network, network.lanes))
    graphs = [dump.within(f"graph{number}") for number in range(dump.count("graphs"))]
    for number, graph in enumerate(graphs):
        for name, (ours, theirs) in network.answers(graph).items():
            yield Pair(name, f"graph {number}", ours, theirs)

    parameters = dict(network.named_parameters())
    optimizer = torch.optim.AdamW(
        parameters.values(), dump.number("rate"), weight_decay=dump.number("decay")
    )
    for number in range(dump.count("updates")):
        update = dump.within(f"update{number}")
        optimizer.zero_grad()
        loss = torch.stack([network.loss(graph) for graph in graphs]).mean()
        loss.backward()
        yield Pair("loss", f"step {number + 1}", update["loss"], loss)
        if "gradients" in update:
            for name, ours in split_block(update["gradients"], network, network.lanes).items():
                yield Pair("gradients", name, ours, parameters[name].grad)
        length = torch.nn.utils.clip_grad_norm_(parameters.values(), update.number("longest"))
        yield Pair("gradient length", f"step {number + 1}", update["length"], length)
        optimizer.step()
    for name, ours in split_block(dump["trained"], network, network.lanes).items():
        yield Pair("weights", name, ours, parameters[name])


def compare(probe: Path, largest: dict[str, dict[str, float]]) -> int:
    """Returns the number of mismatches, and fills `largest`, by network and quantity."""
    mismatches = 0
    for case in CASES:
        dump = Dump.parse(subprocess.check_output([str(probe), *case], text=True))
        own = largest.setdefault(f"ggnn, {case[2]}" if case[0] == "ggnn" else "gcn", {})
        for pair in replay(Ggnn(dump) if case[0] == "ggnn" else Gcn(dump, *case[2:]), dump):
            difference = pair.difference()
            own[pair.quantity] = max(own.get(pair.quantity, 0), float(f"{difference:.1e}"))
            if difference > (TOLERANCE_OF_WEIGHTS if pair.quantity == "weights" else TOLERANCE):
                mismatches += 1
                message = f"{' '.join(case)}: {pair.quantity}, {pair.where}: {difference:.1e} apart"
                print(message, file=sys.stderr)
    return mismatches


def print_table(largest: dict[str, dict[str, float]]) -> None:
    print("| Largest difference |", " | ".join(largest), "|")
    print("|---" * (len(largest) + 1) + "|")
    for quantity in next(iter(largest.values())):
        cells = (f"{own[quantity]:.1e}" if quantity in own else "" for own in largest.values())
        print(f"| {quantity} |", " | ".join(cells), "|")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--save", type=Path, help="write the largest differences here, as JSON")
    options = parser.parse_args()
    if not (options.build / "libmodule_nn.a").exists():
        parser.error(f"no libmodule_nn.a in {options.build}; run `make` first")
    torch.set_num_threads(1)
    torch.set_default_dtype(torch.float64)

    largest: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        build_probe(options.build, Path(folder, "probe"))
        mismatches = compare(Path(folder, "probe"), largest)
    print_table(largest)
    print(f"\n{len(CASES)} cases against PyTorch {torch.__version__}: {mismatches} mismatches")
    if options.save and not mismatches:
        figures = {"pytorch": torch.__version__, "cases": len(CASES), "largest": largest}
        options.save.write_text(json.dumps(figures, indent=1) + "\n")
    return 1 if mismatches else 0


if __name__ == "__main__":
    sys.exit(main())
