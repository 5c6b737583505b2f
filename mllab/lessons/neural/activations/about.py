from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Grid, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.scene.frame import Panel
from mllab.text import tr

DEPTH, SOFTMAX = {"part": ("all", "depth")}, {"part": ("all", "softmax")}


class Settings(LessonSettings):
    part = Choice(
        "part",
        tr("Show"),
        tr("The whole lesson, or one part of it."),
        "all",
        {
            "all": tr("Everything"),
            "curves": tr("The functions"),
            "depth": tr("Through depth"),
            "softmax": "Softmax",
        },
    )
    z = Number(
        "z",
        tr("Input z"),
        tr("The weighted sum that the neuron receives. You can also drag its line."),
        1.5,
        -6,
        6,
        when={"part": ("all", "curves", "depth")},
    )
    depth = Integer("depth", tr("Layers"), tr("How many neurons the signal passes through."), 8, 2, 30, when=DEPTH)
    weight = Number("weight", tr("Weight w"), tr("The weight from each neuron to the next."), 1.0, -5, 5, when=DEPTH)
    scores = Grid(
        "scores",
        tr("Scores"),
        tr("A score for each class."),
        ((2.0, 1.0, 0.5, -1.0),),
        (1, 2),
        (1, 6),
        when=SOFTMAX,
    )
    temperature = Number(
        "temperature",
        tr("Temperature T"),
        tr("Low values sharpen softmax, and high ones flatten it."),
        1.0,
        0.01,
        100,
        log=True,
        when=SOFTMAX,
    )


class Code(Pseudocode):
    NEURON = 0, tr("a neuron gives a = g(z)")
    LAYER = 0, tr("each layer scales the gradient by g′")
    SCALE = 0, tr("softmax: divide the scores by T")
    RAISE = 0, tr("raise e to each")
    DIVIDE = 0, tr("divide by their sum")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel("value", tr("Output"), height=1.9, leads=("curve", "scale", "exponentiate", "normalise", "temperature")),
        Panel("slope", tr("Slope"), leads=True),
        Panel("numbers", tr("The numbers"), row=1, aspect="equal", leads=("layer",), needs=180),
    ),
    presets=(
        Preset(
            "saturated",
            tr("Saturation stops the gradient"),
            tr(
                "Large weights push sigmoid and tanh onto their flat ends, so the gradient vanishes. Through ReLU it "
                "explodes."
            ),
            {"part": "depth", "weight": 4},
            fails=True,
        ),
        Preset(
            "dead",
            tr("A dead ReLU"),
            tr("Below zero ReLU's slope is exactly 0, so one negative sum cuts the gradient off for every layer."),
            {"part": "depth", "z": -1},
            fails=True,
        ),
        Preset(
            "cold",
            tr("Cold softmax picks the largest"),
            tr("At a low temperature a small lead in score becomes nearly all of the probability."),
            {"part": "softmax", "temperature": 0.1},
        ),
    ),
    card=Card(
        idea=tr("An activation bends a neuron's weighted sum. Its slope decides how much gradient gets through."),
        strengths=tr("Without it, layers collapse into one linear map. ReLU keeps a slope of 1 at any depth."),
        limits=tr("Step has no gradient, sigmoid and tanh saturate, and a ReLU can die."),
        cost=tr("O(1) a neuron."),
        origin=tr("Step: McCulloch and Pitts (1943). Softmax: Bridle (1990). ReLU: Nair and Hinton (2010)."),
    ),
    scores=(),
    takes="nothing",
    shared_source=("mllab.maths.activations",),
    exercise=Exercise(
        values=lambda rng: {
            "z": int(rng.integers(-25, 26)) / 10,
            "scores": (rng.integers(-20, 30, (1, 4)) / 10).tolist(),
        }
    ),
)
