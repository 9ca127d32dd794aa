"""Between saccades: tell smooth pursuit from fixation, and part fixations at different places."""

import numpy as np

from gazegraph.arrays import Floats, Integers, Mask
from gazegraph.saccades.cleaning import cover, lengths, runs
from gazegraph.saccades.labels import FIXATION, PURSUIT, UNEXPLAINED, Codes
from gazegraph.saccades.pursuit import Blocks

APART_DEGREES, APART_NOISES, SHORTEST_PART_SECONDS = 0.75, 3.0, 0.08
ASTRAY_DEGREES, ASTRAY_NOISES, ASTRAY_SECONDS = 1.5, 4.0, 0.02


def refine(
    labels: Codes, degrees: Floats, starts: Integers, stops: Integers, period: float
) -> None:
    """Label anew the stretches of fixation, each from one saccade or loss to the next."""
    _by_blocks(labels, degrees, Blocks(degrees, starts, stops, period), period)
    # Blocks miss a brief stretch, and a few samples at an end.
    wide = lengths((degrees[stops - 1] - degrees[starts]).T) > ASTRAY_DEGREES
    for own in map(slice, starts[wide], stops[wide]):
        if (labels[own] == FIXATION).all():
            labels[own][_are_astray(degrees[own], period)] = UNEXPLAINED


def _by_blocks(labels: Codes, degrees: Floats, blocks: Blocks, period: float) -> None:
    if not len(blocks.starts) or (extents := blocks.extents()).max() < APART_DEGREES:
        return
    pursued, aparts = (
        blocks.pursued(),
        np.maximum(APART_DEGREES, APART_NOISES * blocks.usual_steps()),
    )
    is_pursued = np.logical_or.reduceat(pursued, blocks.firsts)
    for index in np.flatnonzero(is_pursued | (extents > aparts)).tolist():
        own = slice(blocks.starts[index], blocks.stops[index])
        if is_pursued[index]:
            ranks = np.minimum(
                np.arange(own.stop - own.start) // blocks.size, blocks.counts[index] - 1
            )
            labels[own][pursued[blocks.firsts[index] + ranks]] = PURSUIT
        _narrow(labels[own], degrees[own], aparts[index], period)


def _narrow(labels: Codes, degrees: Floats, apart: float, period: float) -> None:
    """Part the fixations until each has one place, and take out what lies far from it."""
    shortest = max(round(SHORTEST_PART_SECONDS / period), 2)
    stretches = list(zip(*runs(labels == FIXATION), strict=True))
    while stretches:
        start, stop = stretches.pop()
        if cut := _parting(degrees[start:stop], shortest, apart):
            labels[start + cut] = UNEXPLAINED
            stretches += [(start, start + cut), (start + cut + 1, stop)]
        else:
            labels[start:stop][_are_astray(degrees[start:stop], period)] = UNEXPLAINED


def _parting(degrees: Floats, shortest: int, apart: float) -> int | None:
    """Return the sample that best parts two places, if they are far enough `apart`."""
    count = len(degrees)
    if count <= 2 * shortest:
        return None
    sums, before = np.cumsum(degrees, axis=0).T, np.arange(shortest, count - shortest)
    early = sums[:, shortest - 1 : -shortest - 1]
    gaps = lengths(early / before - (sums[:, -1:] - early) / (count - before))
    best = np.argmax(gaps * gaps * before * (count - before))
    return int(before[best]) if gaps[best] > apart else None


def _are_astray(degrees: Floats, period: float) -> Mask:
    """Find where a fixation's samples lie far from it, for long or at either end."""
    middle = len(degrees) // 2
    distances = lengths(degrees.T - np.partition(degrees.T, middle)[:, middle, None])
    if distances.max() < ASTRAY_DEGREES:
        return np.zeros(len(degrees), bool)
    usual = np.partition(distances, middle)[middle]
    starts, stops = runs(distances > max(ASTRAY_DEGREES, ASTRAY_NOISES * usual))
    long = (stops - starts) * period > ASTRAY_SECONDS
    astray = cover(len(degrees), starts[long], stops[long])
    # Noise excuses less at the ends, where leaving samples out parts nothing.
    near = np.flatnonzero(distances <= max(ASTRAY_DEGREES, usual))
    astray[: near[0]] = astray[near[-1] + 1 :] = True
    return astray
