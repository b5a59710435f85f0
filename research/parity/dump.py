"""What probe.c printed, and how its flat blocks of weights map to PyTorch's parameters."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Dump:
    lines: dict[str, Tensor]

    @staticmethod
    def parse(text: str) -> "Dump":
        rows = (line.split() for line in text.splitlines())
        return Dump({name: torch.tensor([*map(float, words)]) for name, *words in rows})

    def __getitem__(self, name: str) -> Tensor:
        return self.lines[name]

    def __contains__(self, name: str) -> bool:
        return name in self.lines

    def number(self, name: str) -> float:
        return float(self[name])

    def count(self, name: str) -> int:
        return int(self[name])

    def indices(self, name: str) -> Tensor:
        return self[name].long()

    def within(self, scope: str) -> "Dump":
        prefix = scope + "."
        kept = (name for name in self.lines if name.startswith(prefix))
        return Dump({name.removeprefix(prefix): self[name] for name in kept})


def split_block(block: Tensor, network: nn.Module, lanes: int = 0) -> dict[str, Tensor]:
    """Cuts one of our blocks into the shapes of the network's parameters, which come in its order.

    Our matrices are the transposes of PyTorch's, but for a table of embeddings. With `lanes`, each
    row is padded to that many numbers.
    """
    tensors, used = {}, 0
    for name, parameter in network.named_parameters():
        is_transposed = parameter.dim() == 2 and not name.startswith("embeddings")
        *rows, columns = (parameter.T if is_transposed else parameter).shape
        padded = torch.Size([*rows, lanes or columns])
        tensor = block[used : used + padded.numel()].view(padded)[..., :columns]
        tensors[name] = tensor.T if is_transposed else tensor
        used += padded.numel()
    if used != len(block):
        raise ValueError(f"a block of {len(block)} weights, for a network of {used}")
    return tensors
