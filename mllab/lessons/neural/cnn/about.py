from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, LOSS, epochs_parameter, rate_parameter
from mllab.lessons.neural.digits import DRAWING
from mllab.scene.frame import Panel
from mllab.text import tr

HELD_OUT, TRAINING = 360, 1437


class Settings(LessonSettings):
    drawing = DRAWING
    digit = Integer(
        "digit", tr("Held-out digit"), tr("Which unseen digit is followed when nothing is drawn."), 1, 1, HELD_OUT
    )
    filters = Integer(
        "filters", tr("Filters"), tr("The first layer's filters. The second has twice as many."), 8, 1, 12
    )
    hidden = Integer(
        "hidden", tr("Dense neurons"), tr("The neurons between the feature maps and the output."), 64, 2, 96
    )
    examples = Integer("examples", tr("Training digits"), tr("How many digits it learns from."), TRAINING, 10, TRAINING)
    rate = rate_parameter(0.005, live=True)
    epochs = epochs_parameter(24)


class Code(Pseudocode):
    START = 0, tr("start with random filters")
    TRAIN = 0, tr("train by backpropagation")
    READ = 0, tr("to read a digit")
    CONVOLVE = 1, tr("convolve, then ReLU")
    POOL = 1, tr("pool; and both once more")
    DENSE = 1, tr("flatten into a dense layer")
    SOFTMAX = 1, tr("softmax over the ten digits")


ABOUT = About(
    settings=Settings,
    rare=("hidden", "examples", "rate", "epochs"),
    pseudocode=Code.lines(),
    panels=(
        Panel("network", aspect="equal", height=1.45),
        Panel("confusion", tr("Held-out digits"), row=1, aspect="equal", leads=("done",), needs=240),
        Panel("accuracy", tr("Accuracy"), row=1, width=1.1, leads=("epoch",)),
    ),
    presets=(
        Preset(
            "drawn",
            tr("Read a drawn digit"),
            tr("The network never saw this hand. Clear the pad and draw your own: it need not train again."),
            {"drawing": "28,26 38,12 56,10 68,22 64,42 30,86 74,86"},
        ),
        Preset(
            "scribble",
            tr("Sure about a scribble"),
            tr("Softmax must share all its belief among ten digits, so even a cross is read as one, with confidence."),
            {"drawing": "25,10 75,90;75,10 25,90"},
            fails=True,
        ),
        Preset(
            "few",
            tr("Too few examples"),
            tr("It learns 40 digits by heart, but they do not show how varied handwriting is, so new ones go wrong."),
            {"examples": 40},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Layers of learnt filters find strokes, then shapes made of strokes. A dense layer names the digit."),
        strengths=tr("It finds its own features, with few weights, and bears small shifts."),
        limits=tr("It needs many examples, and is confident on pictures unlike any that it saw."),
        cost=tr("O(p·k²·c·c′) a layer, for p places, k×k filters, and c channels in and c′ out."),
        origin=tr("LeCun, Bottou, Bengio and Haffner (1998). The digits: Alpaydin and Kaynak (1998), UCI, CC BY 4.0."),
    ),
    scores=(LOSS, *supervised.SCORES),
    takes="nothing",
    shared_source=LIBRARY,
    exercise=Exercise(
        values=lambda rng: {"digit": int(rng.integers(1, 361)), "examples": 40, "epochs": 1, "filters": 3, "hidden": 8}
    ),
)
