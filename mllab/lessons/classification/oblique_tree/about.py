from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    jumps = Integer(
        "jumps",
        tr("Random jumps"),
        tr("How many random directions to try when the climb is stuck."),
        40,
        0,
        500,
        (0, 100),
    )
    criterion = choices.CRITERION
    max_depth = choices.MAX_DEPTH
    min_leaf = choices.MIN_LEAF


class Code(Pseudocode):
    START, EACH, LEAF = choices.START, choices.EACH, choices.LEAF
    CHOOSE = 1, tr("tilt the best split while it gains")
    SPLIT, ANSWER = choices.SPLIT, choices.ANSWER


ABOUT = About(
    settings=Settings,
    rare=("min_leaf",),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, height=1.15, tailored=True),
        Panel("cart", "CART", tailored=True, leads=("done",), needs=240),
        Panel(
            "tree", tr("Tree"), row=1, width=1.6, tailored=True, leads=("start", "search", "split", "leaf"), needs=240
        ),
        Panel("scores", tr("Candidates"), row=1),
    ),
    presets=(
        Preset(
            "diagonal",
            tr("One split for a diagonal"),
            tr("One slanted test does exactly what CART's whole staircase only approximates."),
            data=Recipe("diagonal", 300, 0.0).make,
        ),
        Preset(
            "stuck",
            tr("The climb gets stuck"),
            tr("With no random jumps, the climb stops where no single coefficient helps, short of the perfect line."),
            {"jumps": 0},
            Recipe("diagonal", 300, 0.0, seed=2).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Let each test weigh several attributes together, so that a split can slant."),
        strengths=tr("Far smaller trees where borders do not follow the axes."),
        limits=tr("The best slant is NP-hard to find, the climb can get stuck, and the tests are harder to read."),
        cost=tr("O(n log n) for each move of the climb."),
        origin=tr("Breiman, Friedman, Olshen and Stone (1984); OC1: Murthy, Kasif and Salzberg (1994)."),
    ),
    scores=(*choices.SCORES, Score("cart_leaves", tr("CART's leaves"))),
    data=Recipe("stretched", 180, 0.3).make,
    max_rows=10_000,
    takes="classes",
    shared_source=("mllab.lessons.classification.cart.algorithm", *choices.SOURCE),
)
