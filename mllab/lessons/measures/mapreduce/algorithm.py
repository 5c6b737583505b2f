"""k-means as map and reduce, on simulated machines. The traffic counts every number that crosses between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric, nearest_centres
from mllab.maths.history import Log, Round, so_far
from mllab.maths.keys import key, same_as
from mllab.maths.labels import UNSEEN
from mllab.maths.scores import cluster_sums

WINDOWS, FAILING = 10, 2  # the rounds of a stream, and the round in which a task may fail


class Phase(StrEnum):
    PARTITION = auto()
    MAP = auto()
    FAIL = auto()
    RERUN = auto()
    COMBINE = auto()
    SHUFFLE = auto()
    REDUCE = auto()
    CONVERGED = auto()
    LIMIT = auto()
    DONE = auto()


class Records(NamedTuple):
    """Key and value pairs: a cluster, and the sum and count of some of its points."""

    keys: Ints
    sums: Floats
    counts: Ints


@dataclass(frozen=True)
class Pass:
    """What happened in one round."""

    number: int
    centres: Floats
    moved_to: Floats
    labels: Ints  # UNSEEN for points that the round does not handle
    mapped: Ints  # machines × k: how many records each machine made for each key
    sent: Ints  # and how many it sent on
    read: Ints  # the points that each machine fetched
    sums: Floats
    counts: Ints
    partial: Floats  # machines × k × d: the sum of each machine's points for each key
    failed: bool = False  # the last machine's map task was lost, and run again

    @property
    def resent(self) -> int:
        """The numbers that a failed task needs again: its points and the centres."""
        return int(self.mapped[-1].sum() * self.centres.shape[1] + self.centres.size) if self.failed else 0

    @property
    def traffic(self) -> int:
        """Points in, centres out to every machine, records across, and new centres back."""
        d = self.centres.shape[1]
        usual = self.read.sum() * d + (len(self.read) + 1) * self.centres.size + self.sent.sum() * (d + 2)
        return int(usual) + self.resent


def map_task(X: Floats, centres: Floats) -> Records:
    return Records(same_as(Metric().nearest(X, centres)[0], nearest_centres, X, centres), X, np.ones(len(X), int))


def add_up(records: Records, k: int) -> Records:
    """One record for each key. Sums of sums are sums, so this serves as both combiner and reducer."""
    sums, counts = totals(*records, k)
    keys = np.flatnonzero(counts)
    return Records(keys, sums[keys], counts[keys])


@key("centre", edges=[([0, 0], [[1.0], [2.0]], [1, 3], 2)])
def totals(keys: Ints, sums: Floats, counts: Ints, k: int) -> tuple[Floats, Ints]:
    """Adds up the records of each key, from 0 to k − 1. Returns the sums (k × d) and the counts (k).

    Record i has the key keys[i], the vector sums[i] and the number counts[i]. A key with no record gets zeros.
    """
    return cluster_sums(sums, keys, k), np.bincount(keys, counts, k).astype(int)


def one_round(X: Floats, parts: Sequence[Ints], centres: Floats, combine: bool, number: int, read: bool) -> Pass:
    k = len(centres)
    mapped = [map_task(X[rows], centres) for rows in parts]
    sent = [add_up(records, k) for records in mapped] if combine else mapped
    reduced = add_up(Records(*map(np.concatenate, zip(*sent, strict=True))), k)  # the shuffle gathers equal keys
    sums, counts = np.zeros(centres.shape), np.zeros(k, int)
    sums[reduced.keys], counts[reduced.keys] = reduced.sums, reduced.counts
    labels = np.full(len(X), UNSEEN, np.int8)
    labels[np.concatenate(parts)] = np.concatenate([records.keys for records in mapped])
    made, passed = (np.array([np.bincount(r.keys, minlength=k) for r in stage]) for stage in (mapped, sent))
    fetched = np.array([len(rows) * read for rows in parts])
    partial = np.array([cluster_sums(records.sums, records.keys, k) for records in sent])
    return Pass(number, centres, means(sums, counts, centres), labels, made, passed, fetched, sums, counts, partial)


@key("centre", edges=[([[0.0], [6.0]], [0, 2], [[7.0], [1.0]])])
def means(sums: Floats, counts: Ints, centres: Floats) -> Floats:
    """The new centres: each sum divided by its count. With a count of 0, the centre stays where it is.

    sums, centres and the result are k × d, and counts has k numbers.
    """
    return np.where(counts[:, None] > 0, sums / np.maximum(counts, 1)[:, None], centres)


def batch(X: Floats, parts: Sequence[Ints], centres: Floats, combine: bool, cached: bool, most: int) -> Iterator[Pass]:
    """One job a round. Without a cache, each job reads all the points again."""
    for number in range(1, most + 1):
        yield (done := one_round(X, parts, centres, combine, number, read=number == 1 or not cached))
        if (done.moved_to == centres).all():
            return
        centres = done.moved_to


def stream(X: Floats, parts: Sequence[Ints], centres: Floats, combine: bool) -> Iterator[Pass]:
    """Points pass once, a few at a time. Each centre is the running mean of all that it has been given."""
    sums, counts = np.zeros(centres.shape), np.zeros(len(centres), int)
    for window in range(min(WINDOWS, len(parts[0]))):
        done = one_round(X, [rows[window::WINDOWS] for rows in parts], centres, combine, window + 1, read=True)
        sums, counts = sums + done.sums, counts + done.counts
        centres = means(sums, counts, centres)
        yield replace(done, moved_to=centres, sums=sums, counts=counts)


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    passes: Log[Pass]  # up to this round's
    labels: Ints | None

    @property
    def done(self) -> Pass:
        return self.passes[-1]

    @property
    def reduced(self) -> bool:
        return self.phase in (Phase.REDUCE, Phase.CONVERGED, Phase.LIMIT, Phase.DONE)

    @property
    def centres(self) -> Floats:
        return self.done.moved_to if self.reduced else self.done.centres

    @property
    def traffic(self) -> Ints:
        """The running total: at the start, and after each round that is over."""
        return np.cumsum([0, *(done.traffic for done in self.passes[: len(self.passes) - (not self.reduced)])])


def mapreduce(
    X: Floats, parts: Sequence[Ints], centres: Floats, mode: str, combine: bool, fail: bool, most: int
) -> Iterator[State]:
    streaming, passes = mode == "streaming", list[Pass]()
    for done in (
        stream(X, parts, centres, combine) if streaming else batch(X, parts, centres, combine, mode == "cached", most)
    ):
        passes.append(done := replace(done, failed=fail and done.number == FAILING))
        if done.number == 1:
            yield State(Phase.PARTITION, (), so_far(passes), None)
        mapping = [Phase.FAIL, Phase.RERUN] if done.failed else [Phase.MAP]
        for phase in (*mapping, *[Phase.COMBINE] * combine, Phase.SHUFFLE, Phase.REDUCE):
            yield State(phase, (done.number,), so_far(passes), done.labels)
    ending = Phase.DONE if streaming else Phase.CONVERGED if (done.moved_to == done.centres).all() else Phase.LIMIT
    yield State(ending, (), so_far(passes), Metric().nearest(X, done.moved_to)[0])


KEYS = (nearest_centres, totals, means)
