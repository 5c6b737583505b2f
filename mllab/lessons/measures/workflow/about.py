from dataclasses import replace

import numpy as np

from mllab.data.dataset import Column, Dataset
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr


def _customers(n: int = 60) -> Dataset:
    """Those who buy are mostly the older ones. There are gaps, and one young customer is rich."""
    rng = np.random.default_rng(4)
    group = rng.permutation(np.arange(n) % 3)
    age = (np.array([28, 35, 58])[group] + rng.normal(0, 4.5, n)).round()
    income = (np.array([3000, 6800, 6200])[group] + rng.normal(0, 700, n)).round(-1)
    buys = age + rng.normal(0, 3, n) > 46
    age[[2, 17]], income[[5, 30]], (age[11], income[11], buys[11]) = np.nan, np.nan, (20, 9400, False)
    columns = (
        Column("id", np.arange(n) + 101.0, is_id=True),
        Column("age", age),
        Column("income", income),
        Column("shop", np.zeros(n), ("north",)),
        Column("buys", 1.0 - buys, ("yes", "no")),
    )
    return Dataset(tr("Customers"), columns, (1, 2), 4)


def _one_far_test_row() -> Dataset:
    """Only x bears on the class. Of the test rows, one is far out in y."""
    rng, test = np.random.default_rng(1), np.arange(60) >= 20
    xy = rng.uniform(0, 10, (60, 2)).round(1)
    xy[-1, 1] = 40
    data = Dataset.of_points(tr("One far test row"), xy, (xy[:, 0] // 2.5 % 2).astype(int))
    return replace(data, columns=(*data.columns, Column("part", test * 1.0, ("train", "test"))), split=3)


class Settings(LessonSettings):
    share = Number(
        "share",
        tr("Test share"),
        tr("The share of the rows to test on, unless some are held out already."),
        0.3,
        0.1,
        0.9,
    )
    scaling = Choice(
        "scaling",
        tr("Scaling"),
        tr("Rescale each column, so that none dominates a distance because of its unit."),
        "zscore",
        {"zscore": tr("Z-score"), "minmax": tr("Min-max"), "none": tr("None")},
    )
    k = Integer("k", tr("Neighbours k"), tr("How many neighbours vote."), 3, 1, 50, (1, 15))
    clusters = Integer("clusters", tr("Clusters k"), tr("How many clusters to find."), 3, 1, 12)


class Code(Pseudocode):
    SELECT = 0, tr("select columns, and test rows")
    CLEAN = 0, tr("clean: fill the gaps")
    TRANSFORM = 0, tr("transform: rescale")
    MINE = 0, tr("mine: learn a model")
    EVALUATE = 0, tr("evaluate it on the test rows")
    TASKS = 0, tr("ask other questions")
    KINDS = 0, tr("meet other kinds of data")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel("table", leads=("records", "select", "split", "clean", "transform", "baskets")),
        Panel(PLANE, leads=True),
    ),
    presets=(
        Preset(
            "unscaled",
            tr("Skipping a stage"),
            tr("Unscaled, income's thousands drown out age, which matters most. The test accuracy drops."),
            {"scaling": "none"},
            fails=True,
        ),
        Preset(
            "leak",
            tr("Scaling first leaks"),
            tr(
                "Scaled together with the rest, one far test row squashes the useless column y. The test score then "
                "flatters a model that could not have been built beforehand."
            ),
            {"scaling": "minmax", "k": 1},
            _one_far_test_row,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Knowledge comes from data in stages: select, clean, transform, mine and evaluate."),
        strengths=tr("One order of work serves every task, and each stage has a lesson of its own."),
        limits=tr("A mistake at an early stage passes silently into every later one."),
        cost=tr("That of the method used to mine. Preparing the data is O(n·d)."),
        origin=tr("Fayyad, Piatetsky-Shapiro and Smyth (1996)."),
    ),
    scores=(Score("test_accuracy", tr("Test accuracy"), percent),),
    data=_customers,
    max_rows=5000,
    takes="table",
    by_column=True,
)
