from mllab.data.generators import Recipe
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Flag, Integer, Number, TypedPositions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    degree = Integer(
        "degree", tr("Degree"), tr("Above 1, powers and products of the inputs become features too."), 1, 1, 8
    )
    penalty, strength = supervised.penalty_parameters(0.02)
    rate = Number(
        "rate",
        tr("Rate: s or η"),
        tr("On standardised columns, a factor s: η = s·η₀, where η₀ can never overshoot. Otherwise η itself."),
        1.0,
        1e-12,
        1000,
        (0.01, 100),
        log=True,
        live=True,
    )
    momentum = Flag(
        "momentum", tr("Momentum"), tr("Look ahead along the last step, which needs far fewer steps."), True
    )
    steps = Integer("steps", tr("Most steps"), tr("Stop after this many steps."), 1000, 1, 100_000, (1, 5000), log=True)
    standardise = supervised.STANDARDISE
    start = TypedPositions("start", tr("Start"), tr("The first weights, with the bias first. Empty starts from 0."), ())


class Code(Pseudocode):
    START = 0, tr("start with any weights")
    REPEAT = 0, tr("repeat")
    STEP = 1, tr("look ahead; step against the gradient")
    UNTIL = 0, tr("until the weights stop moving")


ABOUT = About(
    settings=Settings,
    rare=("momentum", "steps", "standardise", "start"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", height=3),
        Panel("weights", tr("Weights"), row=1, width=1.3),
        Panel("loss", tr("Loss"), row=1),
    ),
    presets=(
        Preset(
            "softmax",
            tr("Softmax for four classes"),
            tr(
                "Each class has a score of its own, and softmax turns the scores into probabilities. The borders "
                "stay straight."
            ),
            data=Recipe("blobs", 240, 0.9).make,
        ),
        Preset(
            "sparse",
            tr("L1 picks the features"),
            tr(
                "Of fourteen features, a ring needs only the two squares. L1 sets most of the rest to exactly zero. "
                "Compare L2."
            ),
            {"degree": 4, "penalty": "l1"},
            Recipe("rings", 200, 0.6).make,
        ),
        Preset(
            "separable",
            tr("Separable: the weights run off"),
            tr(
                "When a line parts the classes, larger weights always lower the loss, so no best weights exist. Add L2."
            ),
            {"steps": 300, "momentum": False},
            Recipe("blobs", 80, 0.3, groups=2).make,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Squash a weighted sum into a probability, and choose the weights that make the true classes likeliest."
        ),
        strengths=tr("One optimum, honest probabilities, and weights that can be read."),
        limits=tr("Its borders are straight unless you add features, and separable classes need a penalty."),
        cost=tr("O(n·d) for each step."),
        origin=tr("Berkson (1944); Cox (1958). L1: Tibshirani (1996)."),
    ),
    scores=(Score("train_loss", tr("Loss")), *supervised.SCORES),
    data=Recipe("moons", 160, 0.8).make,
    max_rows=100_000,
    takes="classes",
    shared_source=("mllab.maths.activations",),
)
