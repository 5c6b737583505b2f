"""What the CHAMELEON lesson says at each step."""

import numpy as np
from scipy.sparse import csr_array

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.clustering.base import outcome, point_distance, sizes_table
from mllab.lessons.clustering.chameleon.about import Code, Settings
from mllab.lessons.clustering.chameleon.algorithm import Phase, State
from mllab.maths.distances import Metric
from mllab.scene.formula import Work, others, term, total
from mllab.scene.frame import HIGHEST, Row, Table
from mllab.scene.ties import Tie
from mllab.text import join, tr

PHASES: Phases = {
    Phase.GRAPH: (tr("The neighbour graph"), Code.GRAPH),
    Phase.BISECT: (tr("Bisect a part"), Code.BISECT),
    Phase.MERGE: (tr("Merge the best pair"), Code.MERGE),
    Phase.FINISH: (tr("The clusters"), Code.FINISH),
}
INTERCONNECTIVITY = r"RI=\frac{2\,|EC_{AB}|}{|EC_A|+|EC_B|}"
CLOSENESS = r"RC=\bar S_{AB}\,/\,\frac{|A|\,\bar S_A+|B|\,\bar S_B}{|A|+|B|}"
SMALLNESS = r"(1/|A|+1/|B|)^{\beta}"


def graph(job: Job, step: Step[State], W: csr_array, usual: float, metric: Metric, settings: Settings) -> Telling:
    caption = tr(
        "Each point is joined to its {k} nearest, which makes {edges} edges. Short edges weigh more. In "
        "sparse regions the neighbourhoods widen by themselves.",
        k=min(settings.neighbours, len(job.X) - 1),
        edges=W.nnz // 2,
    )
    point, work = step.picked_row(job, 0), []
    if (own := W[[point]]).nnz:  # its heaviest edge
        edge = point_distance(
            job, metric, "d", point, own.indices[own.data.argmax()], tie=job.tie(point, pick=True), brief=True
        )
        work = [edge, Work("w", 1 / (0.1 + term(edge.equals) / usual), own.data.max())]
    return Telling(tr("The neighbour graph"), caption, [r"w=\frac{1}{0.1+d/\text{median}(d)}"], work)


def bisection(state: State, sides: Ints, cut: Floats, largest: int) -> Telling:
    caption = tr(
        "The largest part has {size} points. The lightest cut found that leaves each side at least a quarter of them "
        "crosses {edges} edges. Parts may hold {most} points at most.",
        size=int((sides >= 0).sum()),
        edges=len(cut),
        most=largest,
    )
    weights = [term(w, tie=Tie("border", i)) for i, w in enumerate(cut[: 2 if len(cut) > 3 else 3])]
    work = Work("|EC|", total([*weights, others(cut[2:])] if len(cut) > 3 else weights), state.cut, tie=Tie("border"))
    symbols = [r"|EC|=\sum_{a\in A,\,b\in B}w(a,b)\to\min"]
    return Telling(tr("Bisection {m}", m=state.round[1]), caption, symbols, [work], sizes_table(sides))


def merge(job: Job, state: State, labels: Ints, colour: Ints, border: Floats, settings: Settings) -> Telling:
    best, name = state.pairs[0], colour + 1
    caption = tr(
        "Clusters {a} and {b} score best. Their border weighs {ri} times the mean of their own bisections (RI), and "
        "its edges are {rc} times as close (RC).",
        a=name[best.a],
        b=name[best.b],
        ri=best.ri,
        rc=best.rc,
    )
    rows = [Row([f"{name[p.a]} + {name[p.b]}", p.ri, p.rc, p.score], int(colour[p.a]), p is best) for p in state.pairs]
    table = Table(tr("The best pairs"), [tr("Pair"), "RI", "RC", tr("Score")], rows, HIGHEST)
    (a, b), (p, q), edges = best.inner, best.sizes, Tie("border")
    score, symbols = best.ri * term(best.rc) ** settings.alpha, r"RI\cdot RC^{\alpha}"
    if settings.beta:
        caption = join(caption, tr("Small clusters are favoured."))
        score, symbols = score * term(1 / p + 1 / q) ** settings.beta, symbols + SMALLNESS
    work = [Work("s", score, best.score)]
    if a.weight or b.weight:  # two single points have no inside to compare with
        A, B = (job.tie(labels == colour[cluster]) for cluster in (best.a, best.b))
        ri = 2 * term(border.sum(), tie=edges) / (term(a.weight, tie=A) + term(b.weight, tie=B))
        rc = term(border.mean(), tie=edges) / ((p * a.mean + q * b.mean) / (p + q))
        work = [Work("RI", ri, best.ri), Work("RC", rc, best.rc), *work]
    return Telling(
        tr("Merge {m}", m=state.round[1]), caption, [INTERCONNECTIVITY, CLOSENESS, f"s={symbols}"], work, table
    )


def finish(state: State, labels: Ints, ends: Ints, weights: Floats, settings: Settings) -> Telling:
    k = settings.k
    if state.leak is not None:
        return _tightest(state.leak, labels, ends, weights)
    reason = tr("Merging stops here, and the largest clusters are kept, up to {k} of them.", k=k)
    if len(state.kept) > k:
        reason = tr("No edge joins these clusters, so they cannot merge down to {k}. Try more neighbours.", k=k)
    work = Work(r"s\cdot n/k", settings.smallest * term(len(labels), tie=Tie("data")) / k, state.least)
    return Telling(
        tr("The clusters"), join(reason, outcome(labels)), [r"|C|\geq s\cdot n/k"], [work], sizes_table(labels)
    )


def _tightest(leak: float, labels: Ints, ends: Ints, weights: Floats) -> Telling:
    sides = labels[ends] + 1  # noise is 0
    sizes = np.bincount(labels + 1)[1:]
    cuts = np.bincount(sides.ravel(), np.tile(weights * np.not_equal(*sides), 2), labels.max() + 2)[1:]
    shares = [term(cut) / size for cut, size in zip(cuts, sizes.tolist(), strict=True) if size]
    reason = tr(
        "Merging stops where the k largest clusters leak least: the weight of the edges that leave each, per point."
    )
    work = [Work("L", total(shares, 2), leak, tie=Tie("data"))]
    symbols = [r"L=\sum_C\text{cut}(C)/|C|\to\min"]
    return Telling(tr("The clusters"), join(reason, outcome(labels)), symbols, work, sizes_table(labels))
