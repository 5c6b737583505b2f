from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.metric_choice import EXPONENT, metric_choice
from mllab.lessonkit.parameters import Choice, Grid
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import tr


class Settings(LessonSettings):
    kind = Choice(
        "kind",
        tr("Attributes"),
        tr("Binary attributes are present or absent: any number but 0 counts as 1."),
        "binary",
        {"binary": tr("Binary"), "counts": tr("Counts")},
    )
    vectors = Grid(
        "vectors",
        tr("Vectors x and y"),
        tr("The first row is x and the second is y. You can also click or drag the bars."),
        ((1, 1, 0, 1, 0, 1, 0, 1), (1, 0, 0, 1, 1, 1, 0, 0)),
        (2, 1),
        (2, 12),
        0,
        999,
    )
    metric, r = metric_choice("euclidean", "manhattan", "chebyshev", "minkowski"), EXPONENT


class Code(Pseudocode):
    TAKE = 0, tr("take two vectors x and y")
    TALLY = 0, tr("count each attribute as a, b, c or d")
    MATCHING = 0, tr("simple matching: all agreements")
    JACCARD = 0, tr("Jaccard: leave out shared absences")
    DICE = 0, tr("Dice: count what is shared twice")
    TANIMOTO = 0, tr("Tanimoto: Jaccard for any numbers")
    COSINE = 0, tr("cosine: the angle alone")
    CLOSENESS = 0, tr("turn a distance into a similarity")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel("vectors", tr("The two vectors"), height=1.55),
        Panel("table", tr("The 2×2 table"), row=1, aspect="equal", leads=True),
        Panel("values", tr("Similarity"), row=1, needs=190),
    ),
    presets=(
        Preset(
            "sparse",
            tr("Shared zeros flatter"),
            tr(
                "Two shoppers have no purchase in common, yet simple matching calls them 75% alike, for all the goods "
                "that neither bought. Jaccard ignores those, and gives 0."
            ),
            {"vectors": "1,0,0,0,0,0,0,0,0,0,0,0;0,0,0,0,0,0,1,0,0,1,0,0"},
            fails=True,
        ),
        Preset(
            "documents",
            tr("Word counts of two texts"),
            tr(
                "Simple matching and Jaccard see only which words occur. Tanimoto and cosine also see how often, so "
                "Tanimoto no longer equals Jaccard."
            ),
            {"kind": "counts", "vectors": "6,2,0,5,0,1,0,2;1,3,0,1,4,6,0,2"},
        ),
        Preset(
            "longer",
            tr("Cosine is blind to length"),
            tr(
                "y is x three times over. The two point the same way, so their cosine is 1, though they lie far apart "
                "and 1/(1+d) is small."
            ),
            {"kind": "counts", "vectors": "3,1,0,2,1,2;9,3,0,6,3,6"},
            fails=True,
        ),
        Preset(
            "empty",
            tr("An empty vector"),
            tr(
                "A vector of zeros has no direction, so its cosine with anything is 0/0. The other measures still "
                "answer."
            ),
            {"vectors": "1,0,1,1,0,0;0,0,0,0,0,0"},
        ),
    ),
    card=Card(
        idea=tr(
            "Divide what two objects share by what they could have shared. The measures differ in what they count."
        ),
        strengths=tr(
            "All run from 0 to 1 on counts. Jaccard and cosine suit sparse data, such as baskets and documents."
        ),
        limits=tr(
            "They rank pairs differently, so the choice matters. Every attribute counts alike, and some are undefined "
            "for zero vectors."
        ),
        cost=tr("O(d) a pair, for d attributes."),
        origin=tr("Jaccard (1901); Dice (1945); Sokal and Michener (1958); Tanimoto (1958)."),
    ),
    scores=(),
    takes="nothing",
    shared_source=("mllab.maths.similarities",),
    exercise=Exercise(
        values=lambda rng: {"vectors": (rng.random((2, int(rng.integers(6, 11)))) < 0.6).astype(int).tolist()}
    ),
)
