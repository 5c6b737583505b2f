from typing import Any

from mllab.lessonkit.job import Job
from mllab.lessons.classification.cart.about import Code, Settings
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.trees.growing import growth_phases, root_scores
from mllab.lessons.classification.trees.twoway import TwoWay
from mllab.maths.impurity import IMPURITIES
from mllab.maths.trees.growth import Growth
from mllab.maths.trees.nodes import Cases


class CartLesson(TwoWay):
    settings: Settings
    phases = growth_phases(Code.START, Code.LEAF, Code.CHOOSE, Code.SPLIT, Code.ANSWER)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, self.criterion = self.settings, self.settings.criterion
        self.cart = Cart(self.sample, IMPURITIES[s.criterion], s.max_depth, s.min_leaf, s.min_gain)

    def result(self, state: Growth) -> dict[str, Any]:
        cases = Cases.all(len(self.job.X))
        scores = root_scores(self.job, self.sample, self.cart.decide, lambda c: self.impurity_after(cases, c))
        return {**super().result(state), "candidates": scores}


LESSON = CartLesson
