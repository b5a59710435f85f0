"""src/nn/gcn.c, from PyTorch's own parts."""

import torch
from dump import Dump
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

REDUCTIONS = {"sum": "sum", "mean": "mean", "max": "amax"}


class Layer(nn.Module):
    def __init__(self, inputs: int, width: int, neighbours: str) -> None:
        super().__init__()
        self.reduction = REDUCTIONS[neighbours]
        self.convolution = nn.Linear(inputs, width, False)
        self.linear = nn.Linear(width, width)

    def forward(self, state: Tensor, senders: Tensor, receivers: Tensor) -> Tensor:
        sent = self.convolution(state)
        places = receivers[:, None].expand(-1, sent.shape[1])
        gathered = sent.scatter_reduce(0, places, sent[senders], self.reduction, include_self=True)
        return self.linear(gathered).tanh()


class Gcn(nn.Module):
    def __init__(self, shape: Dump, neighbours: str, pooling: str) -> None:
        super().__init__()
        width = shape.count("width")
        self.pooling, self.lanes = pooling, shape.count("lanes")
        inputs = [shape.count("inputs")] + [width] * (shape.count("layers") - 1)
        self.layers = nn.ModuleList(Layer(count, width, neighbours) for count in inputs)
        self.readout = nn.Linear(width, shape.count("classes"))

    def forward(self, graph: Dump) -> Tensor:
        degrees = graph.indices("starts").diff()
        state = graph["features"].view(len(degrees), -1)
        for layer in self.layers:
            state = layer(state, graph.indices("senders"), torch.repeat_interleave(degrees))
        total = state.sum(0) * graph.number("sum_scale")
        pooled = {"sum": total, "mean": state.mean(0), "max": state.amax(0)}
        return self.readout(pooled[self.pooling])

    def answers(self, graph: Dump) -> dict[str, tuple[Tensor, Tensor]]:
        """Each output: ours, and PyTorch's."""
        return {"classes": (graph["outputs"], self(graph).softmax(0))}

    def loss(self, graph: Dump) -> Tensor:
        return cross_entropy(self(graph), graph.indices("label")[0])
