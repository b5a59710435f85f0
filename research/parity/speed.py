#!/usr/bin/env python3
"""PyTorch's side of bench/speed: the shipped source network, with the same weights and graphs.

usage: research/parity/speed.py DUMP

It checks that its answers and its loss are ours, and prints "ready". Each line of input is then a
task and a number of threads, and is answered with the elapsed and CPU seconds that it took:
  eager, script   every answer, a function at a time, without and with TorchScript
  epoch           a training epoch, in which the functions of a step are one graph

Every tensor is made beforehand, and a kind of edge that a graph lacks costs nothing.
"""

import json
import random
import sys
import time
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import torch
from dump import Dump, split_block
from ggnn import Ggnn
from torch import Tensor, nn

TOLERANCE = 1e-3


class Graph(NamedTuple):
    """One or more functions, side by side."""

    symbols: Tensor
    starts: Tensor
    links: list[tuple[int, Tensor, Tensor]]  # each relation that has any: senders and receivers
    owners: Tensor  # each node's function
    groups: Tensor  # each node's line, numbered across the functions
    functions: int


def join(functions: list[dict[str, Any]]) -> Graph:
    symbols: list[int] = []
    starts: list[int] = []
    owners: list[int] = []
    groups: list[int] = []
    ends: list[tuple[list[int], list[int]]] = [([], []) for _ in functions[0]["links"]]
    for number, function in enumerate(functions):
        first, first_group = len(starts), max(groups, default=-1) + 1
        for joined, own in zip(ends, function["links"], strict=True):
            for side in (0, 1):
                joined[side].extend(first + node for node in own[side])
        starts += [len(symbols) + start for start in function["starts"]]
        symbols += function["symbols"]
        owners += [number] * len(function["starts"])
        groups += [first_group + group for group in function["groups"]]
    links = [(r, torch.tensor(a), torch.tensor(b)) for r, (a, b) in enumerate(ends) if a]
    tensor = torch.tensor
    return Graph(
        tensor(symbols), tensor(starts), links, tensor(owners), tensor(groups), len(functions)
    )


def spread(state: Tensor, weights: list[Tensor], links: list[tuple[int, Tensor, Tensor]]) -> Tensor:
    received = torch.zeros_like(state)
    for relation, senders, receivers in links:
        received.index_add_(0, receivers, state.index_select(0, senders).mm(weights[relation]))
    return received


class Forecaster(nn.Module):
    """For one function."""

    def __init__(self, network: Ggnn) -> None:
        super().__init__()
        (layer,) = network.layers
        self.embeddings, self.gru, self.steps = network.embeddings, layer.gru, network.steps
        self.weights = [message.weight.detach().T.contiguous() for message in layer.messages]
        self.scores = torch.cat(
            [network.gate.weight, *(p.weight for p in network.places)]
        ).T.detach()
        self.perceptron, self.heads, self.classes = (
            network.perceptron,
            network.heads,
            network.classes,
        )

    def forward(
        self, symbols: Tensor, starts: Tensor, links: list[tuple[int, Tensor, Tensor]]
    ) -> list[Tensor]:
        state = self.embeddings(symbols, starts)
        for _ in range(self.steps):
            state = self.gru(spread(state, self.weights, links), state)
        scores, classes = state.mm(self.scores), self.classes
        outputs = self.perceptron(scores[:, 0].softmax(0) @ state).view(self.heads, -1)
        places = scores[:, 1:].reshape(-1, self.heads, classes).transpose(0, 1)
        return [
            outputs[:, :classes].softmax(1),
            outputs[:, classes:-2].reshape(self.heads, classes, -1).softmax(2),
            outputs[:, -2:].softmax(1),
            places.reshape(self.heads, -1).softmax(1),
        ]


def softmax_by_function(logits: Tensor, graph: Graph) -> Tensor:
    """Normalizes logits[nodes,heads,classes] over each function's nodes and classes."""
    powers = (logits - logits.detach().max()).exp()
    totals = powers.new_zeros(graph.functions, powers.size(1))
    totals = totals.index_add(0, graph.owners, powers.sum(2))
    return powers / totals.index_select(0, graph.owners).unsqueeze(2)


def loss_of(network: Ggnn, graph: Graph) -> Tensor:
    """The mean loss against the uniform targets of networks.c."""
    (layer,) = network.layers
    weights = [message.weight.T for message in layer.messages]
    state = network.embeddings(graph.symbols, graph.starts)
    for _ in range(network.steps):
        state = layer.gru(spread(state, weights, graph.links), state)
    attention = softmax_by_function(network.gate(state).unsqueeze(2), graph).squeeze(2)
    pooled = state.new_zeros(graph.functions, state.size(1))
    outputs = network.perceptron(pooled.index_add(0, graph.owners, attention * state))
    classes, bins, flag = outputs.view(-1, sum(network.parts)).split(network.parts, 1)
    places = softmax_by_function(torch.stack([p(state) for p in network.places], 1), graph)
    lines = places.new_zeros(int(graph.groups.max()) + 1, network.heads, network.classes)
    logs = lines.index_add(0, graph.groups, places).index_select(0, graph.groups).log()
    sizes = graph.owners.bincount().index_select(0, graph.owners)
    emphasis = network.emphasis.number
    loss = (classes.softmax(1) - 1 / network.classes).abs().sum()
    bins = bins.reshape(len(bins) * network.classes, -1)
    loss = loss - emphasis("bins") * bins.log_softmax(1).mean(1).sum()
    loss = loss - emphasis("flag") * flag.log_softmax(1).mean(1).sum()
    loss = loss - emphasis("places") * (logs.mean(2).sum(1) / sizes).sum()
    return loss / graph.functions


def load(head: dict[str, Any]) -> Ggnn:
    network = Ggnn(Dump({name: torch.tensor(value) for name, value in head["shape"].items()}))
    network.load_state_dict(split_block(torch.tensor(head["weights"]), network))
    return network


def train(network: Ggnn, head: dict[str, Any], batches: list[Graph]) -> None:
    parameters = list(network.parameters())
    optimizer = torch.optim.AdamW(parameters, head["rate"], weight_decay=head["decay"], fused=True)
    for batch in batches:
        optimizer.zero_grad()
        loss_of(network, batch).backward()
        nn.utils.clip_grad_norm_(parameters, 1)
        optimizer.step()


def answer(forecaster: Any, graphs: list[Graph]) -> list[Tensor]:
    with torch.inference_mode():
        return [forecaster(graph.symbols, graph.starts, graph.links)[0][0] for graph in graphs]


def check(what: str, theirs: Tensor, ours: Tensor) -> None:
    distance = float((theirs.detach() - ours).abs().max())
    if not distance <= TOLERANCE:
        sys.exit(f"speed.py: PyTorch's {what} is {distance:.2g} from ours")


def main() -> None:
    head, *functions = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
    torch.set_num_threads(1)
    random.Random(1).shuffle(functions)
    size = head["batch"]
    taught = [each for each in functions if len(each["starts"]) <= head["max_nodes"]]
    batches = [join(taught[at : at + size]) for at in range(0, len(taught), size)]
    graphs = [join([function]) for function in functions]
    forecasters = {"eager": Forecaster(load(head)).eval()}
    with warnings.catch_warnings(action="ignore"):
        forecasters["script"] = torch.jit.freeze(torch.jit.script(forecasters["eager"]))
    for forecaster in forecasters.values():
        ours = torch.tensor([function["shares"] for function in functions])
        check("answer", torch.stack(answer(forecaster, graphs)), ours)
    ours = torch.tensor([function["loss"] for function in taught[:size]]).mean()
    check("loss", loss_of(load(head), batches[0]), ours)
    train(load(head), head, batches[:3])
    print("ready", flush=True)

    for line in sys.stdin:
        task, threads = line.split()
        torch.set_num_threads(int(threads))
        network = load(head)
        wall, cpu = time.perf_counter(), time.process_time()
        if task == "epoch":
            train(network, head, batches)
        else:
            answer(forecasters[task], graphs)
        print(time.perf_counter() - wall, time.process_time() - cpu, flush=True)


if __name__ == "__main__":
    main()
