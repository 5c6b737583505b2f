"""The words and formulas of each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.metric_choice import METRICS
from mllab.lessonkit.metric_use import DISTANCE_FORMULAS, distance
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.similarity.about import Code
from mllab.lessons.measures.similarity.algorithm import Phase, State
from mllab.lessons.measures.wording import denoised
from mllab.maths.distances import Metric
from mllab.maths.similarities import contingency
from mllab.scene.formula import Expression, Work, sqrt, term
from mllab.scene.ties import Tie
from mllab.text import Words, join, tex, tr

NAMES: dict[str, Words] = {
    "matching": tr("Simple matching"),
    "jaccard": "Jaccard",
    "dice": "Dice",
    "tanimoto": "Tanimoto",
    "cosine": tr("Cosine"),
    "closeness": "1/(1+d)",
}
PHASES: Phases = {
    Phase.START: (tr("The two vectors"), Code.TAKE),
    Phase.TALLY: (tr("The 2×2 table"), Code.TALLY),
    **{Phase(name): (title, Code[name.upper()]) for name, title in NAMES.items()},
}
_CELLS = (tr("both have it"), tr("only x has it"), tr("only y has it"), tr("neither has it"))
_NOTHING = tr("Both vectors are all zeros, so this is 0/0, which is undefined.")
Told = tuple[Words, str, Expression]  # caption, symbols, arithmetic


class Story:
    def __init__(self, x: Floats, y: Floats, binary: bool, metric: Metric) -> None:
        self.x, self.y, self.binary, self.metric = x, y, binary, metric
        self.distance = metric.between(x[None], y[None]).item()
        self.a, self.b, self.c, self.d = (term(n, tie=Tie("cells", i)) for i, n in enumerate(contingency(x, y)))
        self.xy, self.xx, self.yy = (term(s, tie=Tie("terms", (i, -1))) for i, s in enumerate((x @ y, x @ x, y @ y), 1))

    def tell(self, state: State) -> Telling:
        match state.phase:
            case Phase.START:
                return self._start()
            case Phase.TALLY:
                return self._tally(state)
            case Phase.MATCHING:
                return self._measure(state, self._matching())
            case Phase.JACCARD:
                return self._measure(state, self._jaccard())
            case Phase.DICE:
                return self._measure(state, self._dice())
            case Phase.TANIMOTO:
                return self._measure(state, self._tanimoto(state.found))
            case Phase.COSINE:
                return self._measure(state, self._cosine(denoised(state.found["cosine"])))
            case Phase.CLOSENESS:
                return self._closeness(state.found["closeness"])
            case _:
                assert_never(state.phase)

    def _measure(self, state: State, told: Told) -> Telling:
        (caption, symbols, expression), value = told, denoised(state.found[state.phase])
        if np.isnan(value):
            caption = caption if state.phase is Phase.COSINE else _NOTHING
            return Telling(NAMES[state.phase], caption, [symbols], [r"s=\frac{0}{0}"])
        work = Work("s", expression, value, tie=Tie("meters", len(state.found) - 1))
        return Telling(NAMES[state.phase], caption, [symbols], [work])

    def _start(self) -> Telling:
        caption = (
            tr(
                "Each object has an attribute (1) or lacks it (0): x has {x} of the {n}, and y has {y}. Click a bar to "
                "flip it.",
                x=self.x.sum(),
                y=self.y.sum(),
                n=len(self.x),
            )
            if self.binary
            else tr(
                "Each bar is a count, such as how often a word occurs in a text: {x} in all for x, and {y} for y. Drag "
                "a bar to change it.",
                x=self.x.sum(),
                y=self.y.sum(),
            )
        )
        filled = [f"x={tex(self.x)}", f"y={tex(self.y)}"]
        return Telling(tr("The two vectors"), caption, [r"0\le s(x,y)\le 1"], filled)

    def _tally(self, state: State) -> Telling:
        j = state.seen - 1
        x, y = self.x[j], self.y[j]
        cell = int(contingency(self.x[[j]], self.y[[j]]).argmax())
        caption = tr(
            "Attribute {j} is {x} in x and {y} in y: {who}, so cell {cell} rises to {count}. It adds {product} to the "
            "dot product.",
            j=j + 1,
            x=x,
            y=y,
            who=_CELLS[cell],
            cell="abcd"[cell],
            count=state.table[cell],
            product=x * y,
        )
        product = term(x, tie=Tie("x", j)) * term(y, tie=Tie("y", j))
        work = Work(r"x\cdot y", self.x[:j] @ self.y[:j] + product, state.overlap, tie=Tie("terms", (1, -1)))
        heading = tr("Attribute {j} of {n}", j=j + 1, n=len(self.x))
        return Telling(heading, caption, [r"x\cdot y=\Sigma_j\,x_j\,y_j"], [work])

    def _matching(self) -> Told:
        a, b, c, d = self.a, self.b, self.c, self.d
        caption = tr(
            "They agree on {agree} of the {n} attributes. That includes {d} that both lack, which is fair only if "
            "absence says as much as presence.",
            agree=a.value + d.value,
            n=len(self.x),
            d=d.value,
        )
        return self._by_presence(caption), r"s=\frac{a+d}{a+b+c+d}", (a + d) / (a + b + c + d)

    def _jaccard(self) -> Told:
        a, b, c = self.a, self.b, self.c
        caption = tr(
            "They share {a} of the {either} attributes that either has. What both lack (d = {d}) is left out, so "
            "adding empty attributes changes nothing.",
            a=a.value,
            either=a.value + b.value + c.value,
            d=self.d.value,
        )
        return self._by_presence(caption), r"s=\frac{a}{a+b+c}", a / (a + b + c)

    def _by_presence(self, caption: Words) -> Words:
        return caption if self.binary else join(caption, tr("Any count above 0 is just “present”."))

    def _dice(self) -> Told:
        caption = tr(
            "The overlap, {shared}, is divided by the mean of the two sizes, {x} and {y}. What is shared counts twice, "
            "once for each owner.",
            shared=self.xy.value,
            x=self.xx.value,
            y=self.yy.value,
        )
        if self.binary:
            return caption, r"s=\frac{2a}{2a+b+c}", 2 * self.a / (2 * self.a + self.b + self.c)
        return caption, r"s=\frac{2\,x\cdot y}{x\cdot x+y\cdot y}", 2 * self.xy / (self.xx + self.yy)

    def _tanimoto(self, found: dict[str, float]) -> Told:
        value = found["tanimoto"]
        caption = (
            tr(
                "Dot products take the place of the table. On binary vectors x·y = a = {a}, so this is Jaccard's {s} "
                "again.",
                a=self.a.value,
                s=value,
            )
            if self.binary
            else tr(
                "Dot products take the place of the table, so the sizes of the counts matter: {s}, where Jaccard gave "
                "{jaccard}.",
                s=value,
                jaccard=found["jaccard"],
            )
        )
        return caption, r"s=\frac{x\cdot y}{x\cdot x+y\cdot y-x\cdot y}", self.xy / (self.xx + self.yy - self.xy)

    def _cosine(self, value: float) -> Told:
        caption = (
            tr("A vector of zeros has no direction, so there is no angle. The cosine is 0/0, which is undefined.")
            if np.isnan(value)
            else tr(
                "The vectors meet at {angle}°. Dividing by their lengths leaves only direction, so doubling every "
                "count of one would change nothing.",
                angle=round(float(np.degrees(np.arccos(value))), 1),
            )
        )
        symbols = r"s=\cos\theta=\frac{x\cdot y}{\Vert x\Vert\,\Vert y\Vert}"
        return caption, symbols, self.xy / (sqrt(self.xx) * sqrt(self.yy))

    def _closeness(self, value: float) -> Telling:
        d, cell = self.distance, Tie("terms", (4, -1))
        caption = tr(
            "The distance between them ({metric}) is {d}. This turns a distance of 0 into 1, and great distances into "
            "nearly 0.",
            metric=METRICS[self.metric.name],
            d=d,
        )
        order = np.argsort(-np.abs(self.x - self.y), kind="stable")  # so that the terms written out are not zeros
        work = [
            Work("d", distance(self.metric, self.x[order], self.y[order]), d, tie=cell),
            Work("s", 1 / (1 + term(d, tie=cell)), value),
        ]
        symbols = [DISTANCE_FORMULAS[self.metric.name].replace("z", "y"), r"s=\frac{1}{1+d}"]
        return Telling(NAMES["closeness"], caption, symbols, work)
