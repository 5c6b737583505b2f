from typing import Any

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.cart.lesson import CartLesson
from mllab.lessons.classification.trees.growing import tree_facts
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.regression import common
from mllab.lessons.regression.regression_tree.algorithm import by_squared_error
from mllab.maths.trees.growth import Growth
from mllab.maths.trees.nodes import Node, outputs
from mllab.maths.trees.tests import Test
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import Key, Plot, Row, Table
from mllab.scene.marks import Cloud, Mark, Regions, Role, Segments
from mllab.text import Words, tex, tr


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


class RegressionTree(CartLesson):
    picture = ValuePicture

    def make_cart(self) -> Cart:
        self.criterion = "variance"
        return by_squared_error(self.sample, self.values["max_depth"], self.values["min_leaf"], self.values["min_gain"])

    def measure(self, state: Growth) -> Measures:
        tree = state.tree
        return {
            **common.errors(self.job, lambda X: outputs(tree, X)[:, 0]),
            "leaves": tree.leaves,
            "size": tree.size,
            "depth": tree.depth,
        }

    def result(self, state: Growth) -> dict[str, Any]:
        return {
            "predictions": self.job.predictions(lambda X: outputs(state.tree, X)[:, 0]),
            "tree": tree_facts(self.job, state.tree),
        }

    def holds(self, node: Node) -> Words:
        return tr(
            "Rows in the node: {count}, with mean {mean}.", count=round(node.weight), mean=self.words.answer(node)
        )

    def impurity_lines(self, node: Node) -> tuple[list[str], list[str]]:
        return [r"V=\frac{1}{n}\sum_i(y_i-\bar y)^2"], [
            f"V={tex(node.loss, 4)}/{round(node.weight)}={tex(node.loss / node.weight)}"
        ]

    def branch_table(self, state: Growth, test: Test, sums: Floats) -> Table:
        children = enumerate(state.tree.at(state.path).children)
        rows = [
            Row([self.words.outcome(test, b), round(c.weight), self.words.answer(c), c.loss / c.weight])
            for b, c in children
        ]
        return Table(tr("The branches"), [self.words.subject(test), "n", tr("Mean"), tr("Variance")], rows)

    def progress_chart(self, step: Step[Growth]) -> Plot:
        curves = [
            Curve(tr("training"), step.curve("leaves", "train_mse")),
            Curve(tr("test"), step.curve("leaves", "test_mse"), Role.WARNING, dashed=True),
        ]
        return chart(curves, tr("leaves"), 8, tr("Mean squared error"))

    def verdict(self, step: Step[Growth]) -> Words:
        return common.verdict(step.measures)

    def score_lines(self, step: Step[Growth]) -> tuple[list[str], list[str]]:
        return [common.MSE], [
            f"{tex(step.state.tree.subtree_loss, 4)}/{len(self.job.X)}={tex(step.measures['train_mse'])}"
        ]


LESSON = RegressionTree
