"""src/nn/ggnn.c, readout.c and objective.c, from PyTorch's own parts."""

import torch
from dump import Dump
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, l1_loss


class Layer(nn.Module):
    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.messages = nn.ModuleList(nn.Linear(width, width, False) for _ in range(relations))
        self.gru = nn.GRUCell(width, width)

    def forward(self, state: Tensor, graph: Dump) -> Tensor:
        received = torch.zeros_like(state)
        for relation, message in enumerate(self.messages):
            senders, receivers = graph.indices(f"links{relation}").view(-1, 2).T
            received = received.index_add(0, receivers, message(state[senders]))
        return self.gru(received, state)


class Ggnn(nn.Module):
    lanes = 0

    def __init__(self, shape: Dump) -> None:
        super().__init__()
        width, features, context = map(shape.count, ("width", "features", "context"))
        self.heads, self.classes, bins = map(shape.count, ("heads", "classes", "bins"))
        self.steps, self.emphasis = shape.count("steps"), shape.within("emphasis")
        self.parts = [self.classes, self.classes * bins, 2]
        self.embeddings = nn.EmbeddingBag(shape.count("symbols"), width, mode="sum")
        self.numbers = nn.Linear(features + context, width, False) if features else None
        self.layers = nn.ModuleList(
            Layer(width, shape.count("relations")) for _ in range(shape.count("layers"))
        )
        self.gate = nn.Linear(width, 1, False)
        self.perceptron = nn.Sequential(
            nn.Linear(width + context, width),
            nn.ReLU(),
            nn.Linear(width, self.heads * sum(self.parts)),
        )
        self.places = nn.ModuleList(
            nn.Linear(width, self.classes, False) for _ in range(self.heads)
        )

    def embed(self, graph: Dump) -> Tensor:
        state = self.embeddings(graph.indices("symbols"), graph.indices("starts")[:-1])
        if self.numbers is None:
            return state
        features, context = graph["features"].view(len(state), -1), graph["context"]
        return state + self.numbers(torch.cat([features, context.expand(len(state), -1)], 1))

    def forward(self, graph: Dump) -> dict[str, Tensor]:
        """The logits of each output, by head, and the attention."""
        state = self.embed(graph)
        for layer in self.layers:
            for _ in range(self.steps):
                state = layer(state, graph)
        attention = self.gate(state).flatten().softmax(0)
        outputs = self.perceptron(torch.cat([attention @ state, graph["context"]]))
        classes, bins, flag = outputs.view(self.heads, -1).split(self.parts, 1)
        return {
            "classes": classes,
            "bins": bins.view(self.heads, self.classes, -1),
            "flag": flag,
            "places": torch.stack([places(state).flatten() for places in self.places]),
            "attention": attention,
        }

    def answers(self, graph: Dump) -> dict[str, tuple[Tensor, Tensor]]:
        """Each output: ours, and PyTorch's."""
        logits = self(graph)
        classes, bins, flag = graph["outputs"].view(self.heads, -1).split(self.parts, 1)
        ours = {"classes": classes, "bins": bins, "flag": flag, "places": graph["places"]}
        pairs = {name: (ours[name], logits[name].softmax(-1)) for name in ours}
        return pairs | {"attention": (graph["attention"], logits["attention"])}

    def places_loss(self, logits: Tensor, groups: Tensor, target: Tensor) -> Tensor:
        target = target.view(-1, self.classes)
        places = logits.softmax(0).view(-1, self.classes)
        return -(target * torch.zeros_like(target).index_add(0, groups, places).log()).sum()

    def loss(self, graph: Dump) -> Tensor:
        logits, loss = self(graph), torch.zeros(())
        for head in range(self.heads):
            target = graph.within(f"target{head}")
            if "classes" in target:
                shares = logits["classes"][head].softmax(0)
                loss += l1_loss(shares, target["classes"], reduction="sum")
            for name in ("bins", "flag"):
                if name in target:
                    own = logits[name][head]
                    entropy = cross_entropy(own, target[name].view_as(own), reduction="sum")
                    loss += self.emphasis.number(name) * entropy
            if "places" in target:
                groups = graph.indices("groups")
                entropy = self.places_loss(logits["places"][head], groups, target["places"])
                loss += self.emphasis.number("places") * entropy
        return loss
