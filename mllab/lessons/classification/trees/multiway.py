"""What ID3 and C4.5 say alike: both measure entropy, and both may split many ways."""

from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessons.classification.trees.arithmetic import Split
from mllab.lessons.classification.trees.growing import Growing
from mllab.lessons.classification.trees.wording import count
from mllab.maths.trees.growth import Growth
from mllab.text import Words, apart, join, tr

MOST_BRANCHES = 200


def check_branches(job: Job) -> None:
    for name, levels in zip(job.names, job.levels, strict=True):
        if levels and len(levels) > MOST_BRANCHES:
            message = tr(
                "Column “{column}” has {count} values, and a node may have at most {most} branches. Leave it out.",
                column=name,
                count=len(levels),
                most=MOST_BRANCHES,
            )
            raise Unsuitable(message, LESSON_DATA)


class Multiway(Growing):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        check_branches(job)

    def split_caption(self, state: Growth, split: Split) -> Words:
        old, new = apart(split.before, split.after)
        missing = tr(
            "Rows that lack the value ({count}) go down every branch, in fractions.", count=count(split.missing)
        )
        return join(
            tr("The rows are shared among {count} branches.", count=split.test.branches),
            tr(
                "Weighted by size, the entropy goes from {old} to {new} bits: the conditional entropy.",
                old=old,
                new=new,
            ),
            missing if split.missing else None,
        )
