from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessons.classification.cart.lesson import CartLesson
from mllab.lessons.classification.oblique_tree.algorithm import Oblique
from mllab.lessons.classification.trees.growing import Telling
from mllab.lessons.classification.trees.picture import Picture
from mllab.maths.trees.growth import Candidate, Growth, grown
from mllab.maths.trees.nodes import Node
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Plot, Row, Table, View
from mllab.text import apart, join, tex, tr

CLIMBED, MOVES = 3, 7  # nodes whose climb is shown, and the most steps for each


class ObliqueTree(CartLesson):
    def run(self, rng: Rng) -> Iterator[Growth | None]:
        self.decide, climbs = Oblique(self.cart, self.values["jumps"], rng).decide, 0
        for state in super().run(rng):
            if state and state.phase == "search" and (climbs := climbs + 1) <= CLIMBED:
                climb = state.decision.candidates
                for n in np.unique(np.linspace(1, len(climb), MOVES).astype(int))[:-1]:
                    yield state._replace(decision=state.decision._replace(test=climb[n - 1].test, candidates=climb[:n]))
            yield state

    @cached_property
    def upright(self) -> Node:
        return grown(self.sample, self.cart.decide)

    def measure(self, state: Growth) -> Measures:
        return {**super().measure(state), "cart_leaves": self.upright.leaves}

    def draw(self, step: Step[Growth]) -> dict[str, Plot]:
        picture, state = self.picture_of(step), step.state
        scores = self.progress_chart(step)
        if state.phase in ("search", "split"):
            gains = np.array(list(enumerate(c.gain for c in state.decision.candidates)))
            scores = chart([Curve("", gains)], tr("moves"), 5, tr("Gain"))
        beside = Picture(self.job, self.upright, View({PLANE: step.view.port("cart")})).plane()
        beside = replace(beside, legend=(), y=None, title=tr("CART needs {count} leaves", count=self.upright.leaves))
        return {PLANE: picture.plane(), "cart": beside, "tree": picture.diagram.plot(), "scores": scores}

    def tell_search(self, state: Growth, ranked: Sequence[Candidate]) -> Telling:
        node, best, moves = state.tree.at(state.path), ranked[0], len(ranked) - 1
        caption = join(
            self.holds(node),
            tr(
                "The best split along an axis is {test}, with gain {gain}.",
                test=self.words.question(best.test),
                gain=best.gain,
            ),
        )
        if moves:
            old, new = apart(ranked[-1].gain, best.gain)
            caption = join(
                tr("Each move slides the line in one direction, to the place of most gain."),
                tr("By move {n}, the gain has risen from {old} to {new}.", n=moves, old=old, new=new),
            )
        rows = [Row([self.words.question(c.test), c.gain], chosen=c is best) for c in ranked[:5]]
        table = Table(tr("The climb"), [tr("Test"), tr("Gain")], rows)
        return Telling(caption, [r"w_1x_1+\ldots+w_dx_d\le t"], [rf"\Delta={tex(best.gain)}"], table)


LESSON = ObliqueTree
