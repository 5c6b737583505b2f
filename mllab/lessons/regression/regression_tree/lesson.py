from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.telling import Telling
from mllab.lessons.classification.trees.arithmetic import Split
from mllab.lessons.classification.trees.growing import growth_phases, tree_facts, tree_shape
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.twoway import TwoWay
from mllab.lessons.regression import common
from mllab.lessons.regression.regression_tree.about import Code, Settings
from mllab.lessons.regression.regression_tree.algorithm import by_squared_error
from mllab.maths.trees.growth import Growth
from mllab.maths.trees.nodes import Node, outputs
from mllab.scene.charts import chart
from mllab.scene.formula import Work, term
from mllab.scene.frame import Key, Plot, Row, Table
from mllab.scene.marks import Cloud, Mark, Regions, Role, Segments
from mllab.text import Words, tr


class ValuePicture(Picture):
    def cloud(self, dimmed: Bools | None) -> tuple[Cloud, list[Key]]:
        return common.target_cloud(self.job, dimmed)

    def tiles(self, leaves: list[tuple[Node, Floats]]) -> Mark:
        means, polygons = np.array([node.output[0] for node, _ in leaves]), [polygon for _, polygon in leaves]
        if not self.job.curve:
            return Regions(key="regions", polygons=polygons, colour=common.shades(self.job, means), fill=3)
        start, end = (np.column_stack([[side(p[:, 0]) for p in polygons], means]) for side in (np.min, np.max))
        return Segments(key="stairs", start=start, end=end, colour=Role.WARNING, width=4, motion="fade")

    def answer(self, output: Floats) -> list[Words]:
        return [tr("Predicted: {name}", name=output[0])]

    def contents(self, node: Node) -> Words:
        return tr("Mean {mean}; variance {variance}", mean=node.output[0], variance=node.loss / node.weight)


class RegressionTree(TwoWay):
    settings: Settings
    phases = growth_phases(Code.START, Code.LEAF, Code.CHOOSE, Code.SPLIT, Code.ANSWER)
    picture, criterion = ValuePicture, "variance"

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.cart = by_squared_error(
            self.sample, self.settings.max_depth, self.settings.min_leaf, self.settings.min_gain
        )

    def measure(self, state: Growth) -> Measures:
        return common.errors(self.job, lambda X: self.predict(state, X)) | tree_shape(state.tree)

    def predict(self, state: Growth, X: Floats) -> Floats:
        return outputs(state.tree, X)[:, 0]

    def result(self, state: Growth) -> dict[str, Any]:
        predictions = self.job.predictions(lambda X: self.predict(state, X))
        return {"predictions": predictions, "tree": tree_facts(self.job, state.tree)}

    def progress_chart(self, step: Step[Growth]) -> Plot:
        return chart(common.error_curves(step, "leaves"), tr("leaves"), 8, tr("Mean squared error"))

    def holds(self, node: Node) -> Words:
        return tr(
            "Rows in the node: {count}, with mean {mean}.", count=round(node.weight), mean=self.words.answer(node)
        )

    def verdict(self, step: Step[Growth]) -> Words:
        return common.verdict(step.measures)

    def tell_node(self, step: Step[Growth], heading: Words, caption: Words) -> Telling:
        told, rows = super().tell_node(step, heading, caption), step.state.cases.rows
        mean = term(self.job.y[rows].sum(), tie=self.job.tie(rows)) / len(rows)
        return replace(
            told, work=[Work(r"\bar y", mean, step.state.node.output[0], digits=self.job.digits), *told.work]
        )

    def tell_tree(self, step: Step[Growth], heading: Words, caption: Words) -> Telling:
        squares = term(step.state.tree.subtree_loss, tie=self.job.tie(np.arange(len(self.job.X))))
        work = Work(r"\text{MSE}", squares / len(self.job.X), step.measures["train_mse"])
        return Telling(heading, caption, [common.MSE], [work])

    def branch_table(self, state: Growth, split: Split) -> Table:
        rows = [
            Row([self.words.outcome(split.test, b), round(c.weight), self.words.answer(c), c.loss / c.weight])
            for b, c in enumerate(state.node.children)
        ]
        return Table(tr("The branches"), [self.words.subject(split.test), "n", tr("Mean"), tr("Variance")], rows)


LESSON = RegressionTree
