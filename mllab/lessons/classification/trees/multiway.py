"""What ID3 and C4.5 say alike: both measure entropy, and both may split many ways."""

from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessons.classification.trees import arithmetic
from mllab.lessons.classification.trees.growing import Growing, Telling
from mllab.lessons.classification.trees.wording import count
from mllab.maths.impurity import entropy
from mllab.maths.trees.growth import Growth
from mllab.maths.trees.nodes import Node
from mllab.maths.trees.tests import Test
from mllab.text import apart, join, tr

MOST_BRANCHES = 200


class Multiway(Growing):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        for name, levels in zip(job.names, self.sample.levels, strict=True):
            if levels > MOST_BRANCHES:
                message = tr(
                    "Column “{column}” has {count} values, and a node may have at most {most} branches. Leave it out.",
                    column=name,
                    count=levels,
                    most=MOST_BRANCHES,
                )
                raise Unsuitable(message, LESSON_DATA)

    def impurity_lines(self, node: Node) -> tuple[list[str], list[str]]:
        return arithmetic.impurity_lines("entropy", node.counts)

    def tell_split(self, state: Growth, test: Test) -> Telling:
        counts, rows = self.sample.counts(state.cases, test), float(state.cases.weights.sum())
        sizes, entropies, before = counts.sum(axis=1), entropy(counts), float(entropy(counts.sum(axis=0)))
        old, new = apart(before, float(sizes @ entropies / sizes.sum()))
        missing = tr(
            "Rows that lack the value ({count}) go down every branch, in fractions.", count=count(rows - sizes.sum())
        )
        caption = join(
            tr("The rows are shared among {count} branches.", count=test.branches),
            tr("Weighted by size, the entropy goes from {old} to {new} bits.", old=old, new=new),
            missing if rows - sizes.sum() > 0.005 else None,
        )
        lines = arithmetic.gain_lines("H", sizes, entropies, before, rows)
        return Telling(caption, *lines, arithmetic.branch_table(self.words, test, counts, entropy, tr("Entropy")))
