"""Spectral clustering (Shi and Malik): k-means on the smoothest eigenvectors of a neighbour graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from mllab.arrays import Floats, Ints, Rng
from mllab.lessons.clustering.kmeans import algorithm as lloyd
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.maths.keys import key
from mllab.maths.neighbours import nearest_others

STARTS = 10  # of k-means
SPARE = 4  # eigenvalues past the k-th, to show the gap
DENSE = 300  # points, above which a sparse solver is quicker


class Phase(StrEnum):
    NEIGHBOURS = auto()
    GRAPH = auto()
    LAPLACIAN = auto()
    EIGENVECTOR = auto()
    GAP = auto()
    EMBED = auto()
    ASSIGN = auto()
    MOVE = auto()
    DONE = auto()


@dataclass(frozen=True)
class Graph:
    distances: Floats  # from each point to its neighbours
    neighbours: Ints
    edges: Ints  # each once
    degrees: Ints
    L: sparse.csr_array
    parts: Ints  # each point's connected part


@dataclass(frozen=True)
class State:
    phase: Phase
    round: Round
    graph: Graph
    values: Floats  # the smallest eigenvalues
    U: Floats  # their eigenvectors, as columns
    roughness: float = 0.0  # of the eigenvector in hand
    means: lloyd.State | None = None


def spectral(X: Floats, k: int, neighbours: int, metric: Metric, normalised: bool, rng: Rng) -> Iterator[State | None]:
    graph = neighbour_graph(X, neighbours, metric)
    for phase in (Phase.NEIGHBOURS, Phase.GRAPH, Phase.LAPLACIAN):
        yield State(phase, (), graph, np.empty(0), np.empty((len(X), 0)))

    # Weighing each point by its degree asks for parts with equally many edges, rather than equally many points.
    values, U = smoothest(graph, graph.degrees if normalised else np.ones(len(X)), k + SPARE)
    for j in range(k):
        yield State(Phase.EIGENVECTOR, (j + 1,), graph, values, U, roughness(graph.edges, U[:, j]))
    yield State(Phase.GAP, (), graph, values, U)
    yield State(Phase.EMBED, (), graph, values, U)

    runs, Y = [], U[:, :k]
    for _ in range(STARTS):
        centres = lloyd.choose_centres(Y, k, Y[:0], True, Metric(), rng)
        runs.append(list(lloyd.kmeans(Y, centres, Metric(), 100, refill=True)))
        yield None
    best = min(runs, key=lambda run: run[-1].cost)
    for now in best:
        if now.phase in (lloyd.Phase.ASSIGN, lloyd.Phase.MOVE):
            yield State(Phase(now.phase), now.round, graph, values, U, means=now)
    yield State(Phase.DONE, (), graph, values, U, means=best[-1])


def neighbour_graph(X: Floats, count: int, metric: Metric) -> Graph:
    """Two points are joined if either is among the other's nearest."""
    n, (distances, near) = len(X), nearest_others(X, count, metric)
    chosen = sparse.csr_array((np.ones(near.size), (np.repeat(np.arange(n), count), near.ravel())), shape=(n, n))
    W = chosen.maximum(chosen.T)
    edges = np.column_stack(sparse.triu(W).nonzero())
    d = degrees(edges, n)
    L = sparse.csr_array(sparse.diags_array(d.astype(float)) - W)
    return Graph(distances, near, edges, d, L, connected_components(W)[1])


@key("point", edges=[([[0, 2]], 4)])
def degrees(edges: Ints, n: int) -> Ints:
    """How many edges meet at each of n points. edges is m × 2, with each edge once, as its two points (from 0)."""
    return np.bincount(edges.ravel(), minlength=n)


@key()
def roughness(edges: Ints, u: Floats) -> float:
    """uᵀLu, which is Σ (u[i] − u[j])² over the edges (i, j). edges is m × 2, and u has a number for each point."""
    return float(((u[edges[:, 0]] - u[edges[:, 1]]) ** 2).sum())


def smoothest(graph: Graph, mass: Floats, count: int) -> tuple[Floats, Floats]:
    """The least solutions of L u = λ · mass · u. Each connected part is solved alone, the largest first."""
    found = []
    for part in np.argsort(-np.bincount(graph.parts), kind="stable")[:count]:
        rows = np.flatnonzero(graph.parts == part)
        values, vectors = least_eigenpairs(graph.L[rows][:, rows], mass[rows], min(count, len(rows)))
        for value, vector in zip(values, vectors.T, strict=True):
            u = np.zeros(len(mass))
            u[rows] = vector * np.sign(vector[np.abs(vector).argmax()]) * np.sqrt(mass.sum())  # of mean square 1
            found.append((value, u))
    found = sorted(found, key=lambda pair: pair[0])[:count]
    return np.array([value for value, _ in found]), np.column_stack([u for _, u in found])


def least_eigenpairs(L: sparse.csr_array, mass: Floats, count: int) -> tuple[Floats, Floats]:
    scale = sparse.diags_array(mass**-0.5)
    S = scale @ L @ scale  # symmetric, and with the same eigenvalues
    if len(mass) <= DENSE:
        values, vectors = eigh(S.toarray(), subset_by_index=(0, count - 1))
    else:
        values, vectors = eigsh(S.tocsc(), count, sigma=-1e-3, v0=np.cos(np.arange(len(mass))))
    order = np.argsort(values)
    values, vectors = values[order], scale @ vectors[:, order]
    values[0], vectors[:, 0] = 0, mass.sum() ** -0.5  # exactly: a constant differs along no edge
    return values, vectors


KEYS = (degrees, roughness, lloyd.move_centres)
