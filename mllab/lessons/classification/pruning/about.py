from dataclasses import replace

from mllab.data import textbooks
from mllab.data.generators import Recipe
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.classification.trees import choices
from mllab.text import percent, tr

_NOISY = Recipe("moons", 500, 1.0, seed=1).make


class Settings(LessonSettings):
    method = Choice(
        "method",
        tr("Method"),
        tr("How a subtree is judged."),
        "reduced-error",
        {
            "reduced-error": tr("Reduced error"),
            "pessimistic": tr("Pessimistic"),
            "cost-complexity": tr("Cost-complexity"),
            "early": tr("Early stopping"),
            "pre": tr("Pre-pruning"),
            "mdl": tr("Description length"),
        },
    )
    tree = Choice(
        "tree",
        tr("Tree"),
        tr("CART splits two ways. ID3 makes a branch for each value, by information gain."),
        "cart",
        {"cart": "CART", "id3": "ID3"},
    )
    share = Number(
        "share",
        tr("Pruning share"),
        tr("The share of the training rows set aside to judge the cuts, unless a split column names validation rows."),
        0.33,
        0.05,
        0.9,
        when={"method": ("reduced-error", "pre")},
    )
    alpha = Number(
        "alpha",
        tr("Cost of a leaf α"),
        tr("What each extra leaf must earn."),
        0.01,
        0,
        10,
        (0, 0.1),
        when={"method": ("cost-complexity",)},
    )
    min_gain = replace(choices.MIN_GAIN, default=0.03, when={"method": ("early",)})
    criterion = choices.CRITERION


class Code(Pseudocode):
    GROW = 0, tr("grow the tree in full")
    EACH = 0, tr("for each subtree in turn")
    CUT = 1, tr("if a leaf would do as well, cut it")
    KEEP = 1, tr("otherwise keep it")
    ASK = 0, tr("or split only where validation gains")
    BITS = 0, tr("or only where it saves bits")
    ANSWER = 0, tr("each leaf answers for its rows")


ABOUT = About(
    settings=Settings,
    rare=("criterion",),
    pseudocode=Code.lines(),
    panels=choices.PANELS,
    presets=(
        Preset(
            "path",
            tr("The whole pruning path"),
            tr(
                "As the weakest links go, training error only rises, but test error first falls. α picks a tree on "
                "the path."
            ),
            {"method": "cost-complexity", "holdout": 0.5, "alpha": 0.015},
            _NOISY,
        ),
        Preset(
            "xor",
            tr("Early stopping misses XOR"),
            tr(
                "No first split of XOR gains much, so early stopping gives up at the root. Pruning sees what lies "
                "below."
            ),
            {"method": "early"},
            Recipe("xor", 400, 0.1).make,
            fails=True,
        ),
        Preset(
            "mdl",
            tr("Stop by description length"),
            tr("A split must save more bits on the classes than it takes to write down. There is nothing to tune."),
            {"method": "mdl", "holdout": 0.5},
            _NOISY,
        ),
        Preset(
            "zhou-pre",
            tr("Zhou 4.3.1: pre-pruning"),
            tr("Only the first split raises the accuracy on the seven validation melons, so the tree stays a stump."),
            {"tree": "id3", "method": "pre"},
            textbooks.WATERMELON_2_SPLIT,
            book=textbooks.ZHOU,
        ),
        Preset(
            "zhou-post",
            tr("Zhou 4.3.2: post-pruning"),
            tr(
                "Where a cut changes nothing, the book keeps the subtree. Here it goes, so the tree "
                "is smaller, and as accurate."
            ),
            {"tree": "id3"},
            textbooks.WATERMELON_2_SPLIT,
            book=textbooks.ZHOU,
        ),
    ),
    card=Card(
        idea=tr("Grow a tree too large, then cut back the subtrees that fit only noise."),
        strengths=tr("Smaller trees that do better on new rows, without giving up on splits that pay off later."),
        limits=tr("Reduced error needs rows set aside, the pessimistic rule is a rule of thumb, and α must be chosen."),
        cost=tr("Little, beside growing the tree."),
        origin=tr(
            "Breiman, Friedman, Olshen and Stone (1984); Quinlan (1987). Description length: Quinlan and Rivest (1989)."
        ),
    ),
    scores=(Score("validation_accuracy", tr("Validation accuracy"), percent), *choices.SCORES),
    data=Recipe("moons", 240, 0.9, seed=3).make,
    max_rows=20_000,
    takes="table",
    shared_source=("mllab.lessons.classification.cart.algorithm", *choices.SOURCE),
)
