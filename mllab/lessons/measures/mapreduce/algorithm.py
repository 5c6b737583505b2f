"""k-means as map and reduce, on simulated machines. The traffic counts every number that crosses between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.maths.distances import Metric
from mllab.maths.labels import UNSEEN
from mllab.maths.scores import cluster_sums


class Records(NamedTuple):
    """Key and value pairs: a cluster, and the sum and count of some of its points."""

    keys: Ints
    sums: Floats
    counts: Ints


@dataclass(frozen=True)
class Round:
    number: int
    centres: Floats
    moved_to: Floats
    labels: Ints  # UNSEEN for points that the round does not handle
    mapped: Ints  # machines × k: how many records each machine made for each key
    sent: Ints  # and how many it sent on
    read: Ints  # the points that each machine fetched
    sums: Floats
    counts: Ints

    @property
    def traffic(self) -> int:
        """Points in, centres out to every machine, records across, and new centres back."""
        d = self.centres.shape[1]
        return int(self.read.sum() * d + (len(self.read) + 1) * self.centres.size + self.sent.sum() * (d + 2))


def map_task(X: Floats, centres: Floats) -> Records:
    return Records(Metric().nearest(X, centres)[0], X, np.ones(len(X), int))


def add_up(records: Records, k: int) -> Records:
    """One record for each key. Sums of sums are sums, so this serves as both combiner and reducer."""
    counts = np.bincount(records.keys, records.counts, k).astype(int)
    keys = np.flatnonzero(counts)
    return Records(keys, cluster_sums(records.sums, records.keys, k)[keys], counts[keys])


def one_round(X: Floats, parts: Sequence[Ints], centres: Floats, combine: bool, number: int, read: bool) -> Round:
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
    return Round(number, centres, means(sums, counts, centres), labels, made, passed, fetched, sums, counts)


def means(sums: Floats, counts: Ints, centres: Floats) -> Floats:
    return np.where(counts[:, None] > 0, sums / np.maximum(counts, 1)[:, None], centres)


def batch(X: Floats, parts: Sequence[Ints], centres: Floats, combine: bool, cached: bool, most: int) -> Iterator[Round]:
    """One job a round. Without a cache, each job reads all the points again."""
    for number in range(1, most + 1):
        yield (done := one_round(X, parts, centres, combine, number, read=number == 1 or not cached))
        if (done.moved_to == centres).all():
            return
        centres = done.moved_to


def stream(X: Floats, parts: Sequence[Ints], centres: Floats, combine: bool, windows: int) -> Iterator[Round]:
    """Points pass once, a few at a time. Each centre is the running mean of all that it has been given."""
    sums, counts = np.zeros(centres.shape), np.zeros(len(centres), int)
    for window in range(min(windows, len(parts[0]))):
        done = one_round(X, [rows[window::windows] for rows in parts], centres, combine, window + 1, read=True)
        sums, counts = sums + done.sums, counts + done.counts
        centres = means(sums, counts, centres)
        yield replace(done, moved_to=centres, sums=sums, counts=counts)
