from mllab.data import textbooks
from mllab.data.builtin import TABLES
from mllab.data.generators import Recipe
from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.text import tr


class Settings(LessonSettings):
    criterion = choices.CRITERION
    max_depth = choices.MAX_DEPTH
    min_leaf = choices.MIN_LEAF
    min_gain = choices.MIN_GAIN
    m_of_n = choices.M_OF_N


class Code(Pseudocode):
    START, EACH, LEAF = choices.START, choices.EACH, choices.LEAF
    CHOOSE = 1, tr("find the two-way test of most gain")
    SPLIT, ANSWER = choices.SPLIT, choices.ANSWER


ABOUT = About(
    settings=Settings,
    rare=("min_gain", "m_of_n"),
    pseudocode=Code.lines(),
    panels=choices.PANELS,
    presets=(
        Preset(
            "staircase",
            tr("A diagonal needs a staircase"),
            tr(
                "Every test looks at one attribute, so one slanted line takes many steps, and is still only "
                "approximate."
            ),
            data=Recipe("diagonal", 300, 0.0).make,
            fails=True,
        ),
        Preset(
            "overfit",
            tr("It memorises noise"),
            tr(
                "Grown until every leaf is pure, the tree fences in single noisy points. It is perfect on them, and "
                "worse on held-out points than a small tree. Try a depth limit of 4."
            ),
            {"holdout": 0.5},
            Recipe("moons", 500, 1.0, seed=1).make,
            fails=True,
        ),
        Preset(
            "weather",
            tr("Nominal values, in subsets"),
            tr("CART always splits in two, so it tries every way to part an attribute's values into two groups."),
            data=TABLES["weather"].make,
        ),
        *choices.REPLICATION,
        Preset(
            "li",
            tr("Li 5.4: the Gini index"),
            tr("The book lists G′, the Gini index after each attribute's best split. Owning a house leaves the least."),
            {},
            textbooks.LOANS,
            book=textbooks.LI,
        ),
    ),
    card=Card(
        idea=tr("Ask the yes-or-no question that best parts the classes, then do the same within each answer."),
        strengths=tr("Easy to read, needs no scaling, and takes numbers, categories and missing values."),
        limits=tr("It is greedy, its borders follow the axes, and a full-grown tree overfits and is unstable."),
        cost=tr("O(d·n log n) for each level of the tree."),
        origin=tr("Breiman, Friedman, Olshen and Stone (1984)."),
    ),
    scores=choices.SCORES,
    data=Recipe("moons", 120, 0.4).make,
    max_rows=100_000,
    takes="table",
    shared_source=(*choices.SOURCE, "mllab.maths.trees.replication", "mllab.lessons.classification.cart.levelwise"),
    exercise=Exercise(
        ("search", "start"),
        lambda rng: drills.two_classes(rng, int(rng.integers(7, 14)), share=rng.uniform(0.3, 0.5)),
        pictured=False,
        performed=Exercise(data=lambda rng: drills.two_classes(rng, 8, 4), values=lambda rng: {}),
    ),
)
