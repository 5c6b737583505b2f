"""What the tree lessons declare alike."""

from dataclasses import replace

import numpy as np

from mllab.data.builtin import TABLES
from mllab.data.dataset import Column, Dataset
from mllab.data.edits import with_values
from mllab.lessonkit import supervised
from mllab.lessonkit.about import Preset, Score
from mllab.lessonkit.parameters import NONE, Choice, Flag, Integer, Number
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

CRITERION = Choice(
    "criterion",
    tr("Impurity"),
    tr("How mixed a node's classes are."),
    "gini",
    {"gini": tr("Gini"), "entropy": tr("Entropy"), "error": tr("Error rate")},
)
MAX_DEPTH = Integer(
    "max_depth", tr("Depth limit"), tr("The most questions on any path; 0 for no limit."), 0, 0, 150, (0, 12), zero=NONE
)
MIN_LEAF = Integer(
    "min_leaf", tr("Smallest leaf"), tr("The fewest rows that a split may leave on a side."), 1, 1, 100_000, (1, 30)
)
MIN_GAIN = Number(
    "min_gain", tr("Least gain"), tr("A split must lower the impurity by this much."), 0.0, 0, 1e30, (0, 0.2)
)
M_OF_N = Flag("m_of_n", tr("m-of-n tests"), tr("A node may also ask whether at least m of n conditions hold."), False)
CONFIDENCE = Number(
    "confidence", tr("Confidence"), tr("Smaller values are more pessimistic, and prune more."), 0.25, 0.001, 0.5
)

PANELS = (
    Panel(PLANE, height=3, tailored=True),
    Panel("tree", tr("Tree"), width=1.1, tailored=True, leads=True),
    Panel("scores", tr("Candidates"), row=1),
)
SHAPE = (Score("leaves", tr("Leaves")), Score("depth", tr("Depth")))
SCORES = (*supervised.SCORES, *SHAPE)
SOURCE = ("mllab.maths.trees.growth", "mllab.maths.trees.nodes", "mllab.maths.trees.tests", "mllab.maths.impurity")

# The lines of pseudocode that all growing trees have.
START = 0, tr("put all the rows in the root")
EACH = 0, tr("for each new node")
LEAF = 1, tr("if it cannot improve, make it a leaf")
SPLIT = 1, tr("split its rows among new nodes")
ANSWER = 0, tr("each leaf answers for its rows")


def weather_with_days() -> Dataset:
    data = TABLES["weather"].make()
    days = Column("day", np.arange(len(data), dtype=float), tuple(f"D{i + 1}" for i in range(len(data))))
    return replace(data, columns=(*data.columns, days), features=(len(data.columns), *data.features))


def weather_with_gaps() -> Dataset:
    return with_values(with_values(TABLES["weather"].make(), 0, np.array([11]), np.nan), 3, np.array([4]), np.nan)


def any_two_signs() -> Dataset:
    """Every mix of four signs. Any two of them mean illness."""
    signs = (np.arange(16)[:, None] >> np.arange(4)[::-1] & 1).astype(float)
    names = ("fever", "cough", "ache", "rash", "ill")
    values = (*signs.T, (signs.sum(axis=1) >= 2).astype(float))
    columns = tuple(Column(name, column, ("no", "yes")) for name, column in zip(names, values, strict=True))
    return Dataset(tr("Any two signs of four"), columns, (0, 1, 2, 3), 4)


REPLICATION = (
    Preset(
        "repeated",
        tr("Repeated subtrees"),
        tr(
            "Any two of four signs mean illness. With one sign a test, the same subtree must be learnt in several "
            "places, each time from a fragment of the rows."
        ),
        data=any_two_signs,
        fails=True,
    ),
    Preset(
        "m-of-n",
        tr("One m-of-n test instead"),
        tr("One test that counts the signs says it all, and rests on every row."),
        {"m_of_n": True},
        any_two_signs,
    ),
)
