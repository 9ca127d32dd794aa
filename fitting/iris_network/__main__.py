"""Train the limbus finder's network, and write its weights into the source.

    pip install torch
    python fitting/iris_network DATA

DATA holds ``eyes/london``, ``eyes/canada`` and ``faces/london``: photographs by Lisa DeBruine and
Benedict Jones (2017), under CC BY 4.0. Training takes a quarter of an hour on one core.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import photographs
import torch
from painting import Eye, Painter
from torch import nn

from examples import example, shown_share
from gazegraph.corneal.limbus import network

SIDES, DEPTHS = (5, 3, 3, 3, 3, 3, 1, 1), (3, 16, 16, 32, 32, 56, 56, 80, network.OUTPUTS)
EYES, OTHER_THINGS, BATCH, LEARNING_RATE = 20_000, 7_000, 48, 5e-3
ROUNDS = 5000, 6000
"""Steps, each round on newly painted canvases."""
SEARCH_WINDOW = (7 * network.CELL + 1, 6 * network.CELL + 1)
OWN_CELL, FAR_CELL = 0.62, 1.1
"""In cells. Nearer ones must find the iris, and farther ones must not."""


def build() -> nn.Sequential:
    layers = []
    for side, stride, before, after in zip(
        SIDES, network.STRIDES, DEPTHS, DEPTHS[1:], strict=False
    ):
        layers += [
            nn.Conv2d(before, after, side, stride, side // 2),
            nn.BatchNorm2d(after),
            nn.ReLU(),
        ]
    layers[-3].weight.data *= 0.1
    return nn.Sequential(*layers[:-2]).to(memory_format=torch.channels_last)


def loss_of(found: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    """Compare (batch, rows, columns, outputs) with each example's answer for cell (0, 0)."""
    rows, columns = torch.meshgrid(*map(torch.arange, found.shape[1:3]), indexing="ij")
    wanted = answers[:, None, None].repeat(1, *rows.shape, 1)
    wanted[..., network.OFFSET] -= torch.stack([columns, rows], dim=-1)
    distance, is_iris = wanted[..., network.OFFSET].abs().amax(-1), wanted[..., network.LOG_ODDS]
    positive = (is_iris == 1) & (distance < OWN_CELL)
    negative = (is_iris == 0) | (distance > FAR_CELL)
    odds = found[..., network.LOG_ODDS]
    presence = nn.functional.softplus(-odds[positive]).sum()
    presence += nn.functional.softplus(odds[negative]).sum()

    near = (is_iris == 1) & (distance < FAR_CELL)
    found, wanted, weights = found[near], wanted[near], (FAR_CELL - distance[near]) ** 2
    errors = (found - wanted.nan_to_num()).abs() * wanted.isfinite()
    outline = errors[:, network.OFFSET].sum(1) + errors[:, network.SIZE]
    outline = outline + 3 * errors[:, network.STRETCH].sum(1)
    miss = errors[:, network.OFFSET].sum(1).detach() / 2
    doubt = found[:, network.ERROR] + miss / found[:, network.ERROR].exp()
    parts = 6 * outline + 1.5 * errors[:, network.LIDS].sum(1) + 2 * errors[:, network.PUPIL].sum(1)
    return (0.6 * presence + (weights * (parts + 0.1 * doubt)).sum()) / len(answers)


def train(canvases: list[tuple[Eye, float]], steps: int, model: nn.Sequential) -> None:
    random = np.random.default_rng(steps)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.1)
    losses = []
    for step in range(steps):
        # Most looks are at an eye that is nearly centred already; the rest are searches.
        size, scatter = (network.WINDOW, 1.8) if step % 4 else (SEARCH_WINDOW, 9)
        chosen = random.integers(len(canvases), size=BATCH)
        batch = [example(*canvases[index], size, scatter, random) for index in chosen]
        inputs, answers = (torch.from_numpy(np.array(part)) for part in zip(*batch, strict=True))
        loss = loss_of(model(inputs.permute(0, 3, 1, 2)).permute(0, 2, 3, 1), answers)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 250 == 249:
            print(f"step {step + 1}: loss {np.mean(losses[-250:]):.3f}", flush=True)


def save(model: nn.Sequential) -> None:
    """Fold each normalisation into its convolution."""
    *hidden, last = model.eval()
    pairs = zip(hidden[::3], hidden[1::3], strict=True)
    stored = {}
    for n, layer in enumerate([*(nn.utils.fuse_conv_bn_eval(*pair) for pair in pairs), last]):
        stored[f"kernel{n}"] = layer.weight.detach().permute(2, 3, 1, 0).half().numpy()
        stored[f"bias{n}"] = layer.bias.detach().numpy()
    np.savez_compressed(network.WEIGHTS, **stored)


def paint(data: Path, seed: int) -> list[tuple[Eye, float]]:
    """Return canvases, each with the share of an iris that shows in it."""
    clutter = photographs.clutter(data, np.random.default_rng(seed))
    painter = Painter(photographs.eyes(data), clutter, seed)
    eyes = [painter.eye() for _ in range(EYES)]
    others = [(replace(eye, pixels=painter.no_eye()), 0.0) for eye in eyes[:OTHER_THINGS]]
    return [(eye, shown_share(eye)) for eye in eyes] + others


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    trained = build()
    for seed, steps in enumerate(ROUNDS):
        train(paint(arguments.data, seed), steps, trained)
    save(trained)
