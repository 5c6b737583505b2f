from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from mllab.arrays import Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.oblique_tree.about import Code, Settings
from mllab.lessons.classification.oblique_tree.algorithm import Oblique
from mllab.lessons.classification.trees.arithmetic import Split
from mllab.lessons.classification.trees.growing import growth_phases, ranked, tracked
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.twoway import TwoWay
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import Growth, grown
from mllab.maths.trees.nodes import Node
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Plot, Row, Table, View
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, tr


class ObliqueTree(TwoWay):
    settings: Settings
    phases = growth_phases(Code.START, Code.LEAF, Code.CHOOSE, Code.SPLIT, Code.ANSWER)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.criterion, self.curved = self.settings, self.settings.criterion, True
        self.cart = Cart(self.sample, IMPURITIES[s.criterion], s.max_depth, s.min_leaf)

    def run(self, rng: Rng) -> Iterator[Growth]:
        return tracked(Oblique(self.cart, self.settings.jumps, rng).steps())

    def notable(self, state: Growth) -> bool:
        """The first three climbs are shown, each in at most seven steps."""
        if not state.moves_left:
            return super().notable(state)
        made, tree = len(state.decision.candidates), state.tree
        return tree.size - tree.leaves < 3 and made in np.linspace(1, made + state.moves_left, 7).astype(int)

    @cached_property
    def upright(self) -> Node:
        return grown(self.sample, self.cart.decide)

    def measure(self, state: Growth) -> Measures:
        return {**super().measure(state), "cart_leaves": self.upright.leaves}

    def threshold_chart(self, state: Growth) -> Plot:
        gains = np.array(list(enumerate(c.gain for c in state.decision.candidates)))
        return chart([Curve("", gains)], tr("moves"), 5, tr("Gain"))

    def draw(self, step: Step[Growth]) -> dict[str, Plot]:
        beside = Picture(self.job, self.upright, View({PLANE: step.view.port("cart")})).plane()
        beside = replace(beside, legend=(), y=None, title=tr("CART needs {count} leaves", count=self.upright.leaves))
        return {**super().draw(step), "cart": beside}

    def tell_search(self, step: Step[Growth], split: Split, tie: Tie | None, heading: Words) -> Telling:
        climb, test = ranked(step.state), self.words.question(split.test)
        caption = join(
            self.holds(step.state.node),
            tr("The best split along an axis is {test}, with gain {gain}.", test=test, gain=split.shown(climb[0].gain)),
        )
        if len(climb) > 1:
            old, new = apart(split.shown(climb[-1].gain), climb[0].gain)
            caption = join(
                tr("Each move slides the line in one direction, to the place of most gain."),
                tr("By move {n}, the gain has risen from {old} to {new}.", n=len(climb) - 1, old=old, new=new),
            )
        rows = [Row([self.words.question(c.test), split.shown(c.gain)], chosen=c is climb[0]) for c in climb[:5]]
        work = [split.mixture.work(split.known), *split.work(Tie("cut0") if self.job.faithful else None)]
        table = Table(tr("The climb"), [tr("Test"), tr("Gain")], rows)
        return Telling(heading, caption, [r"w_1x_1+\ldots+w_dx_d\le t", split.symbols], work, table)


LESSON = ObliqueTree
