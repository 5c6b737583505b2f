from collections.abc import Iterator
from typing import Any

from mllab.arrays import Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessons.classification.cart import levelwise
from mllab.lessons.classification.cart.about import Code, Settings
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.trees.growing import growth_phases, root_scores, tracked
from mllab.lessons.classification.trees.twoway import TwoWay
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import Decision, Growth, Phase
from mllab.maths.trees.nodes import Cases, Path
from mllab.maths.trees.replication import repeated
from mllab.text import Words, join


class CartLesson(TwoWay):
    settings: Settings
    phases = growth_phases(Code.START, Code.LEAF, Code.CHOOSE, Code.SPLIT, Code.ANSWER)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.criterion = self.settings, self.settings.criterion
        self.cart = Cart(self.sample, IMPURITIES[s.criterion], s.max_depth, s.min_leaf, s.min_gain, s.m_of_n)
        self.curved &= not s.m_of_n
        self._at_root: Decision | None = None  # kept, since its search is the longest

    def run(self, rng: Rng) -> Iterator[Growth]:
        for state in tracked(levelwise.steps(self.cart)):
            if state.serial == 1 and not state.path:
                self._at_root = state.decision
            yield state

    def flagged(self, state: Growth) -> list[Path]:
        return repeated(state.tree) if state.phase is Phase.DONE else []

    def verdict(self, step: Step[Growth]) -> Words:
        return join(super().verdict(step), self.words.replication(step.state.tree, self.flagged(step.state)))

    def result(self, state: Growth) -> dict[str, Any]:
        cases, known = Cases.all(len(self.job.X)), self._at_root
        scores = root_scores(
            self.job,
            self.sample,
            (lambda *_: known) if known else self.cart.decide,
            lambda c: self.impurity_after(cases, c),
        )
        return {**super().result(state), "candidates": scores}


LESSON = CartLesson
