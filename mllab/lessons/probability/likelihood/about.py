from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Number, Series
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import tr

COIN, GAUSSIAN, FAR = {"model": ("coin",)}, {"model": ("gaussian",)}, 1e9
TOSS = "heads?|tails?|[正反]面?|[ht01]"


class Settings(LessonSettings):
    model = Choice(
        "model",
        tr("Model"),
        tr("What θ is: a coin's chance of heads, or the mean of a Gaussian."),
        "coin",
        {"coin": tr("A coin"), "gaussian": tr("A Gaussian")},
    )
    tosses = Series(
        "tosses", tr("Tosses"), tr("H or 1 for heads, and T or 0 for tails."), "HHTHHHTH", 5000, when=COIN, word=TOSS
    )
    a = Number("a", tr("Prior a"), tr("The Beta prior acts as a − 1 heads seen before."), 5, 1, 1e4, (1, 30), when=COIN)
    b = Number("b", tr("Prior b"), tr("The Beta prior acts as b − 1 tails seen before."), 5, 1, 1e4, (1, 30), when=COIN)
    chance = Number("chance", tr("θ to try"), tr("You can also drag its line."), 0.6, 0.001, 0.999, when=COIN)
    values = Series(
        "values",
        tr("Observations"),
        tr("Numbers with spaces between. You can paste a column."),
        "2.1 3.4 1.6 2.9 4.0 2.5",
        30_000,
        when=GAUSSIAN,
    )
    sigma = Number(
        "sigma", tr("Known σ"), tr("The deviation of one observation."), 1, 1e-6, FAR, (0.1, 5), when=GAUSSIAN
    )
    prior_mean = Number(
        "prior_mean", tr("Prior mean"), tr("Where θ is expected to be."), 0, -FAR, FAR, (-5, 5), when=GAUSSIAN
    )
    prior_sigma = Number(
        "prior_sigma", tr("Prior σ"), tr("How far from there it may be."), 0.8, 1e-6, FAR, (0.1, 5), when=GAUSSIAN
    )
    mean = Number("mean", tr("θ to try"), tr("You can also drag its line."), 2, -FAR, FAR, (-5, 5), when=GAUSSIAN)


class Code(Pseudocode):
    START = 0, tr("start with L(θ) = 1")
    EACH = 0, tr("for each observation")
    OBSERVE = 1, tr("multiply L(θ) by its chance")
    ML = 0, tr("ML: take the peak of L")
    PRIOR = 0, tr("state a prior belief")
    POSTERIOR = 0, tr("multiply L by it, and rescale")
    MAP = 0, tr("MAP: take the peak of that")


ABOUT = About(
    settings=Settings,
    rare=("chance", "mean"),
    pseudocode=Code.lines(),
    panels=(
        Panel("curves", height=1.7),
        Panel("seen", tr("Observations"), row=1, leads=("start", "ml", "prior", "posterior")),
        Panel("factors", row=1, leads=("observe",)),
        Panel("estimates", tr("As the observations come"), row=1, leads=("map",)),
    ),
    presets=(
        Preset(
            "gaussian",
            tr("The mean of a Gaussian"),
            tr("Each factor is a bell round its observation. ML is their mean, and MAP lies nearer the prior."),
            {"model": "gaussian"},
        ),
        Preset(
            "plenty",
            tr("Data outweighs the prior"),
            tr("After 200 tosses the likelihood is so narrow that the prior hardly moves its peak."),
            {"tosses": "HHTHHHTH" * 25},
        ),
        Preset(
            "few",
            tr("Three heads mislead ML"),
            tr("ML concludes that tails can never come. With a mild prior, MAP is less rash."),
            {"tosses": "HHH", "a": 2, "b": 2},
            fails=True,
        ),
        Preset(
            "stubborn",
            tr("A wrong prior misleads MAP"),
            tr("The prior is sure that heads are rare. Six heads in eight tosses cannot overcome it."),
            {"a": 3, "b": 30},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Prefer the θ under which what was seen is likeliest. Bayes' rule also weighs what was believed before."
        ),
        strengths=tr("One principle fits almost any model, and the posterior says how sure the estimate is."),
        limits=tr("ML is rash on few observations. MAP is only as good as its prior, and both trust the model."),
        cost=tr("O(n)."),
        origin=tr("Bayes (1763); Laplace (1774); Fisher (1922)."),
    ),
    scores=(Score("ml", "ML"), Score("map", "MAP")),
    takes="nothing",
    exercise=Exercise(
        values=lambda rng: {
            "tosses": "".join(rng.choice(["H", "T"], int(rng.integers(5, 10)))),
            "a": int(rng.integers(2, 7)),
            "b": int(rng.integers(2, 7)),
            "chance": int(rng.integers(2, 9)) / 10,
        }
    ),
)
