"""Storage, mappers, reducers and the new centres, with what flows between them in one phase."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.measures.mapreduce.algorithm import Pass, Phase
from mllab.scene.frame import Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Colour, Labels, Mark, Role, Segments
from mllab.text import Words, listed, number, tr

REDUCERS = 4


def _column(x: float, count: int) -> Floats:
    return np.column_stack([np.full(count, x), 1 - (np.arange(count) + 0.5) / count])


def machines(phase: Phase, done: Pass, sizes: Ints) -> Plot:
    m, k = done.sent.shape
    r = min(k, REDUCERS)
    store, mappers, reducers, out = _column(0, 1), _column(1, m), _column(2.3, r), _column(3.3, 1)
    sent = np.column_stack([done.sent[:, i::r].sum(axis=1) for i in range(r)])  # key j goes to reducer j mod r
    read = {
        Phase.PARTITION: sizes,
        Phase.MAP: done.read,
        Phase.FAIL: done.read,
        Phase.RERUN: done.mapped.sum(axis=1) * (np.arange(m) == m - 1),
    }
    marks = [
        *_flow("read", store.repeat(m, 0), mappers, read.get(phase, np.zeros(m, int)), Role.ACCENT),
        *_flow(
            "sent",
            mappers.repeat(r, 0),
            np.tile(reducers, (m, 1)),
            sent.ravel() * (phase is Phase.SHUFFLE),
            np.tile(np.arange(r), m),
        ),
        *_flow(
            "out", reducers, out.repeat(r, 0), np.bincount(np.arange(k) % r) * (phase is Phase.REDUCE), np.arange(r)
        ),
    ]
    holds = (done.mapped if phase in (Phase.MAP, Phase.FAIL, Phase.RERUN) else done.sent).sum(axis=1)
    names: list[Words] = [
        tr("Machine {i}: {count} points", i=i + 1, count=sizes[i])
        if phase is Phase.PARTITION
        else tr("Map {i}: {count} records", i=i + 1, count=holds[i])
        for i in range(m)
    ]
    tints = (
        np.arange(m)
        if phase is Phase.PARTITION
        else np.full(m, Role.ACCENT if phase in (Phase.MAP, Phase.COMBINE, Phase.FAIL, Phase.RERUN) else Role.MUTED)
    )
    if phase is Phase.FAIL:
        names[-1], tints[-1] = tr("Map {i}: failed", i=m), Role.WARNING
    keys = [
        tr(
            "Reduce {keys}",
            keys=listed(str(j + 1) for j in range(i, k, r)[:3]) if k <= 3 * r else f"{i + 1}, {i + r + 1}…",
        )
        for i in range(r)
    ]
    nodes = [
        Labels(
            key="ends",
            xy=np.vstack([store, out]),
            text=[tr("Data source"), tr("New centres")],
            colour=Role.MUTED,
            boxed=True,
            size=16,
        ),
        Labels(key="mappers", xy=mappers, text=names, colour=tints, boxed=True, size=16),
        Labels(
            key="reducers", xy=reducers, text=keys, colour=np.arange(r), boxed=True, size=16, bold=phase is Phase.REDUCE
        ),
    ]
    lines, amounts = marks[0::2], marks[1::2]
    return Plot([*lines, *nodes, *amounts], Bounds(-0.35, 3.65, 0, 1))


def _flow(key: str, start: Floats, end: Floats, amounts: Ints, colour: Colour) -> list[Mark]:
    used = amounts > 0
    tints, width = np.where(used, colour, Role.FAINT), 1.5 + used * (1 + np.log10(np.maximum(amounts, 1)) * 1.6)
    return [
        Segments(key=key, start=start, end=end, colour=tints, width=width, motion="grow" if used.any() else "cut"),
        Labels(
            key=f"{key} amounts",
            xy=(start + (end - start) * (0.38 if key == "sent" else 0.45))[used],
            text=[number(a) for a in amounts[used]],
            bold=True,
            motion="cut",
        ),
    ]
