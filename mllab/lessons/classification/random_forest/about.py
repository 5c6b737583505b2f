from mllab.data.generators import Recipe
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Flag, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.text import percent, tr

_NOISY = Recipe("moons", 500, 1.0, seed=1).make


class Settings(LessonSettings):
    trees = Integer("trees", tr("Trees"), tr("How many trees vote."), 40, 1, 500, (1, 100))
    features = Integer(
        "features",
        tr("Attributes a node"),
        tr("How many each node may choose from. Auto takes the square root."),
        0,
        0,
        2000,
        (0, 10),
        auto=True,
    )
    bootstrap = Flag("bootstrap", tr("Bootstrap"), tr("Give each tree its own sample, drawn with replacement."), True)
    max_depth = choices.MAX_DEPTH
    min_leaf = choices.MIN_LEAF
    criterion = choices.CRITERION


class Code(Pseudocode):
    EACH = 0, tr("for each tree")
    DRAW = 1, tr("draw n rows, with replacement")
    GROW = 1, tr("grow it on random attributes")
    VOTE = 1, tr("add it to the vote")
    ANSWER = 0, tr("answer with the most votes")


ABOUT = About(
    settings=Settings,
    rare=("min_leaf", "criterion"),
    pseudocode=Code.lines(),
    panels=choices.PANELS,
    presets=(
        Preset(
            "smooth",
            tr("The vote smooths out noise"),
            tr("Each tree overfits in its own way, so their mistakes cancel. Out-of-bag error tracks the test error."),
            {"holdout": 0.5},
            _NOISY,
        ),
        Preset(
            "clones",
            tr("Clones do not help"),
            tr("With the same rows and every attribute, the trees are all but identical, and so are their mistakes."),
            {"holdout": 0.5, "bootstrap": False, "features": 2, "trees": 20},
            _NOISY,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Grow many deep trees that differ by chance, and let them vote."),
        strengths=tr("Accurate with almost no tuning, and it estimates its own error for free."),
        limits=tr("It cannot be read as one tree can, and it is slower to predict."),
        cost=tr("One tree's cost, for each tree."),
        origin=tr("Breiman (2001); random subspaces: Ho (1995)."),
    ),
    scores=(Score("trees", tr("Trees")), Score("oob_error", tr("Out-of-bag error"), percent), *supervised.SCORES),
    data=Recipe("moons", 160, 0.7).make,
    max_rows=10_000,
    takes="table",
    shared_source=("mllab.lessons.classification.cart.algorithm", *choices.SOURCE),
)
