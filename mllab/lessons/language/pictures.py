"""A sentence with its window, and words on the plane."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.neurons import weighted
from mllab.lessonkit.telling import Telling
from mllab.lessons.language.prose import Prose
from mllab.maths.distances import Metric
from mllab.scene.diagram import Box, Diagram
from mllab.scene.formula import Work, term
from mllab.scene.frame import Plot, Pointer, Port, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Labels, Mark, Points, Role, Segments
from mllab.scene.ties import Tie
from mllab.text import number, tr

MOST_NAMED, MOST_IN_STRIP, NEAREST = 60, 9, 5
COSINE = r"\cos(a,b)=\frac{a\cdot b}{\Vert a\Vert\,\Vert b\Vert}"
CONTEXT = 2  # its colour
_ANGLES = np.arange(120) * 2.4
_SPIRAL = np.sqrt(np.arange(1, 121))[:, None] * np.column_stack([np.sin(_ANGLES), np.cos(_ANGLES)]) * (17, 13)


def strip(words: Sequence[str], centre: int | None = None, context: Collection[int] = ()) -> Diagram:
    d = Diagram(850, 84)
    first = max(0, min((centre or 0) - MOST_IN_STRIP // 2, len(words) - MOST_IN_STRIP))
    shown = range(first, min(len(words), first + MOST_IN_STRIP))
    colours = np.array([Role.ACCENT if t == centre else CONTEXT if t in context else Role.PAPER for t in shown])
    width = min(130 * len(shown), 826)
    box = d.cells(Box(425 - width / 2, 18, width, 48), [[words[t] for t in shown]], colours, size=22)
    if centre is not None and (inside := [t - first for t in (centre, *context) if t in shown]):
        d.outline(box.cells(0, min(inside), 1, max(inside) - min(inside) + 1).grown(5), key="window")
    return d


def nearest(vectors: Floats, word: int) -> list[tuple[int, float]]:
    """The other words with the most similar directions, and their cosines."""
    cosines = 1 - Metric("cosine").between(vectors[[word]], vectors)[0]
    order = np.argsort(-cosines.round(9), kind="stable")
    return [(i, float(cosines[i])) for i in order[order != word][:NEAREST].tolist()]


def nearest_table(prose: Prose, vectors: Floats, word: int) -> Table:
    rows = [Row([prose.words[i], cosine], chosen=not k) for k, (i, cosine) in enumerate(nearest(vectors, word))]
    return Table(tr("Nearest to “{word}”", word=prose.words[word]), [tr("Word"), tr("Cosine")], rows)


def plane_of(vectors: Floats, like: Floats | None = None) -> Floats:
    """The two directions in which the words differ most, turned to match an earlier pair: the map holds still."""
    centred = np.nan_to_num(vectors - vectors.mean(axis=0))
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    if like is None:
        return axes * np.sign(axes[np.abs(axes).argmax(axis=0), (0, 1)])
    U, _, Vt = np.linalg.svd(axes.T @ like)
    return axes @ U @ Vt


def word_map(prose: Prose, xy: Floats, colours: Mapping[int, int], port: Port, extra: Sequence[Mark] = ()) -> Plot:
    """The coloured words are always named. So are the commonest in view, unless `extra` marks need the room."""
    bounds = Bounds.around(xy, 0.16)
    seen = (port.bounds or bounds).squared(port.width, port.height)
    pixel, size = seen.width / port.width * port.scale, np.array([port.width, port.height]) / port.scale
    places = (xy - (seen.x0, seen.y0)) / pixel
    visible = ((places >= 0) & (places <= size)).all(axis=1)
    common = [i for i in np.argsort(-prose.counts, kind="stable").tolist() if visible[i] and not extra]
    named = sorted(list(dict.fromkeys([*colours, *common]))[: int(min(MOST_NAMED, max(size.prod() / 3200, 8)))])
    ink, is_named = np.array([colours.get(i, Role.NONE) for i in range(len(xy))]), np.isin(np.arange(len(xy)), named)
    dots = np.where(ink == Role.NONE, np.where(is_named, 9, 6), 14)
    tips = _spread(places[named], dots[named], [prose.words[i] for i in named], size) * pixel + (seen.x0, seen.y0)
    marks = [
        Segments(key="leaders", start=xy[named], end=tips, colour=Role.FAINT, width=1.2),
        Points(
            key="words",
            xy=xy,
            colour=np.where(is_named | (len(xy) <= MOST_NAMED), ink, Role.FAINT),
            size=dots,
        ),
        Labels(
            key="names",
            xy=tips,
            text=[prose.words[i] for i in named],
            size=15,
            bold=True,
            colour=np.where(ink == Role.NONE, Role.INK, ink)[named],
        ),
    ]
    return Plot([*marks, *extra], bounds)


def _spread(places: Floats, dots: Floats, words: Sequence[str], size: Floats) -> Floats:
    """Words that are alike lie on top of each other, so each name takes the nearest free place on a spiral."""
    halves = np.array([[4 + sum(8 if ord(c) > 0x2E7F else 4.5 for c in word), 10] for word in words]).reshape(-1, 2)
    centres, reach = places.copy(), np.column_stack([dots, dots]) / 2 - 1
    for place, half in zip(places, halves, strict=True):
        tried = np.clip(place + _SPIRAL, half + 2, size - half - 2)
        clashes = (np.abs(tried[:, None] - centres) < reach + half).all(axis=2).sum(axis=1)
        centres, reach = np.vstack([centres, tried[clashes.argmin()]]), np.vstack([reach, half])
    return centres[len(places) :]


def neighbourhood(vectors: Floats, word: int) -> dict[int, int]:
    return {word: Role.ACCENT} | {i: CONTEXT for i, _ in nearest(vectors, word)[:3]}


def probe_map(prose: Prose, vectors: Floats, xy: Floats, pointer: Pointer) -> Probe | None:
    if (word := pointer.nearest(xy)) is None:
        return None
    near = nearest(vectors, word)
    ends = xy[[i for i, _ in near]]
    lines = Segments(key="near", start=xy[word], end=ends, colour=Role.ACCENT, width=2)
    return Probe(
        [prose.words[word], *(f"{prose.words[i]}: {number(cosine)}" for i, cosine in near)], {pointer.panel: [lines]}
    )


def embedding(prose: Prose, vectors: Floats, word: int) -> dict[str, Any]:
    near = [prose.words[i] for i, _ in nearest(vectors, word)]
    return {"words": prose.words, "vectors": vectors.tolist(), "word": prose.words[word], "nearest": near}


def cosine_work(step: Step[Any], vectors: Floats, word: int) -> list[Work]:
    """With the word that was clicked on the map, or else the nearest."""
    other = step.picked("words", nearest(vectors, word)[0][0], len(vectors))
    a, b, tie = vectors[word], vectors[other], Tie("words", other, pick=True)
    if not (a.any() and b.any()):
        return []
    lengths = term(np.linalg.norm(a), tie=Tie("words", word)) * term(np.linalg.norm(b), tie=tie)
    found = 1 - Metric("cosine").between(a[None], b[None])[0, 0]
    return [Work(r"a\cdot b", weighted(a, b), a @ b), Work(r"\cos", term(a @ b) / lengths, found)]


def verdict(step: Step[Any], prose: Prose, vectors: Floats, word: int, table: Table | None = None) -> Telling:
    caption = tr(
        "Words with the same neighbours now point the same way: none is nearer to “{word}” than “{other}”. The map "
        "flattens {d} dimensions into two.",
        word=prose.words[word],
        other=prose.words[nearest(vectors, word)[0][0]],
        d=vectors.shape[1],
    )
    return Telling(tr("The result"), caption, [COSINE], cosine_work(step, vectors, word), table)
