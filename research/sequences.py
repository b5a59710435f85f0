"""The paper's LSTM and Transformer, on perfcast's own sub-tokens, with a head for each level.

As in the paper, the Transformer's states are pooled by their maximum. The LSTM gives its last
state, as in the paper, and the maximum too, since little of a long function reaches its end.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from answers import LEVELS, SHARES, Answers, Floats
from baseline_types import Fitted
from tool import note
from torch import Tensor, nn

PADDING, UNKNOWN, FIRST_SUB_TOKEN = 0, 1, 2


@dataclass(frozen=True)
class Sequence:
    is_transformer: bool
    width: int
    layers: int
    longest: int  # sub-tokens past this many are not read
    epochs: int
    dropouts: tuple[float, ...]  # of sub-tokens; a network is fitted with each
    rate: float = 0.004
    batch: int = 32
    weight_decay: float = 0.05
    reads = "vocabulary_size sub_tokens"

    def fit(self, train: Answers, validation: Answers) -> Fitted:
        tried = (pair for own in self.dropouts for pair in fit_epochs(self, own, train, validation))
        return min(tried, key=lambda pair: pair[0])[1]


def positions(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 10000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)


class Network(nn.Module):
    def __init__(
        self, settings: Sequence, dropout: float, vocabulary_size: int, usual: Tensor
    ) -> None:
        """It starts out near `usual`, [levels, shares]."""
        super().__init__()
        width, self.settings, self.dropout = settings.width, settings, dropout
        self.embeddings = nn.Embedding(FIRST_SUB_TOKEN + vocabulary_size, width)
        nn.init.normal_(self.embeddings.weight, std=0.3)
        if settings.is_transformer:
            layer = nn.TransformerEncoderLayer(
                width, 2, 2 * width, dropout=0, batch_first=True, norm_first=True
            )
            self.encoder = nn.TransformerEncoder(
                layer, settings.layers, nn.LayerNorm(width), enable_nested_tensor=False
            )
        else:
            self.encoder = nn.LSTM(width, width, settings.layers, batch_first=True)
        self.perceptron = nn.Sequential(
            nn.Linear(width if settings.is_transformer else 2 * width, width),
            nn.ReLU(),
            nn.Dropout(0.1),
            nn.Linear(width, usual.numel()),
        )
        self.perceptron[-1].bias.data = usual.clamp(min=1e-3).log().flatten()

    def forward(self, ids: Tensor) -> Tensor:
        is_padding = ids == PADDING
        if self.training:
            ids = ids.masked_fill(torch.rand(ids.shape) < self.dropout, UNKNOWN)
        states = self.embeddings(ids)
        if self.settings.is_transformer:
            states = states + 0.3 * positions(*states.shape[1:])
            states, last = self.encoder(states, src_key_padding_mask=is_padding), []
        else:
            states = self.encoder(states)[0]
            last = [states[torch.arange(len(ids)), (~is_padding).sum(1) - 1]]
        largest = states.masked_fill(is_padding[..., None], -math.inf).max(1).values
        logits = self.perceptron(torch.cat([largest, *last], 1))
        return logits.view(-1, len(LEVELS), len(SHARES)).softmax(2)


def encode(answers: Answers, longest: int) -> list[Tensor]:
    return [torch.tensor(ids[:longest]) + FIRST_SUB_TOKEN for ids in answers.sub_tokens]


def batches(texts: list[Tensor], size: int, shuffled: bool) -> list[tuple[Tensor, Tensor]]:
    """Indices and padded ids. Texts of like length go together, so that little is padding."""
    lengths = torch.tensor([len(text) for text in texts], dtype=torch.float32)
    jitter = 1 + 0.2 * torch.rand(len(texts)) if shuffled else 1
    groups = (lengths * jitter).argsort(stable=True).split(size)
    order = torch.randperm(len(groups)) if shuffled else range(len(groups))
    return [
        (groups[i], nn.utils.rnn.pad_sequence([texts[j] for j in groups[i]], batch_first=True))
        for i in order
    ]


@dataclass(frozen=True)
class FittedNetwork:
    network: Network
    epoch: int

    def predict(self, answers: Answers) -> Floats:
        settings = self.network.settings
        shares = np.empty(answers.labels.shape)
        self.network.eval()
        with torch.no_grad():
            for indices, ids in batches(encode(answers, settings.longest), settings.batch, False):
                shares[indices.numpy()] = self.network(ids).numpy()
        return shares

    def size(self) -> int:
        return sum(parameter.numel() for parameter in self.network.parameters())

    def choices(self) -> str:
        network = self.network
        return f"epoch {self.epoch} of {network.settings.epochs}, token dropout {network.dropout}"


def l1_loss(shares: Tensor, labels: Tensor) -> Tensor:
    return ((shares - labels.nan_to_num()).abs() * ~labels.isnan()).sum() / len(shares)


def fit_epochs(
    settings: Sequence, dropout: float, train: Answers, validation: Answers
) -> Iterator[tuple[float, FittedNetwork]]:
    """The validation error and the network, after each epoch."""
    torch.manual_seed(1)
    torch.backends.mha.set_fastpath_enabled(False)  # with padding it is the slower one on a CPU
    texts, labels = encode(train, settings.longest), torch.tensor(train.labels).float()
    network = Network(settings, dropout, train.vocabulary_size, labels.nanmedian(0).values)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay)
    steps = settings.epochs * math.ceil(len(texts) / settings.batch)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, settings.rate, steps, pct_start=0.07, cycle_momentum=False
    )
    for epoch in range(1, settings.epochs + 1):
        network.train()
        for indices, ids in batches(texts, settings.batch, True):
            optimizer.zero_grad()
            l1_loss(network(ids), labels[indices]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1, error_if_nonfinite=True)
            optimizer.step()
            schedule.step()
        fitted = FittedNetwork(copy.deepcopy(network), epoch)
        error = float(np.nanmean(abs(fitted.predict(validation) - validation.labels)))
        note(f"epoch {epoch:2}  validation error {error:.4f}")
        yield error, fitted
