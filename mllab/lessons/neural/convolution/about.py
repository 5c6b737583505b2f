from dataclasses import replace

from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Flag, Grid, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY
from mllab.lessons.neural.digits import DRAWING
from mllab.scene.frame import Panel
from mllab.text import tr

SQUARE = (
    (0, 0, 0, 0, 0, 0),
    (0, 0, 3, 3, 1, 0),
    (0, 1, 3, 2, 0, 0),
    (0, 2, 3, 0, 0, 0),
    (0, 3, 3, 0, 0, 1),
    (0, 3, 2, 0, 1, 2),
)
EDGE = ((-1, 0, 1), (-2, 0, 2), (-1, 0, 1))


class Settings(LessonSettings):
    kernel = Grid("kernel", tr("Kernel weights"), tr("The weights that slide over the input."), EDGE, (1, 1), (5, 5))
    stride = Integer("stride", tr("Stride"), tr("How many cells the kernel moves at a time."), 1, 1, 4)
    padding = Integer("padding", tr("Padding"), tr("Rings of zeros around the input."), 0, 0, 2)
    pooling = Choice(
        "pooling",
        tr("Pooling"),
        tr("Each block of 2×2 outputs becomes one number."),
        "max",
        {"max": tr("Maximum"), "average": tr("Mean"), "none": tr("None")},
    )
    source = Choice(
        "source",
        tr("Input"),
        tr("Type the input's numbers, or draw it."),
        "numbers",
        {"numbers": tr("Numbers"), "drawing": tr("A drawing")},
    )
    image = Grid(
        "image",
        tr("Pixels"),
        tr("The picture that the kernel slides over."),
        SQUARE,
        (1, 1),
        (8, 8),
        when={"source": ("numbers",)},
        implies={"source": "numbers"},
    )
    drawing = replace(DRAWING, when={"source": ("drawing",)}, implies={"source": "drawing"})
    bias = Number("bias", tr("Bias"), tr("It is added to every output."), 0.0, -1000, 1000, (-10, 10))
    backward = Flag("backward", tr("Backward pass"), tr("Go on to the gradients of the kernel and the input."), True)


class Code(Pseudocode):
    PAD = 0, tr("pad the input with zeros")
    SLIDE = 0, tr("at each stop: multiply and add")
    POOL = 0, tr("pool each block of outputs")
    GRADIENT = 0, tr("send δ back through the pooling")
    KERNEL = 0, tr("kernel's gradient: input with δ")
    TURN = 0, tr("turn the kernel by 180°")
    BACK = 0, tr("input's gradient: slide it over δ")


ABOUT = About(
    settings=Settings,
    rare=("pooling", "bias", "backward"),
    pseudocode=Code.lines(),
    panels=(Panel("grids", aspect="equal", height=1.8), Panel("cell", row=1, aspect="equal", leads=True)),
    presets=(
        Preset(
            "stride",
            tr("Padding and stride"),
            tr("An input of 4 with padding 1, a kernel of 3 and a stride of 2 gives an output of 2×2."),
            {"image": "1,2,0,1;3,1,2,0;0,2,3,1;1,0,1,2", "padding": 1, "stride": 2, "pooling": "none"},
        ),
        Preset(
            "digit",
            tr("The edges of your digit"),
            tr(
                "This kernel is positive where ink begins, going right, and negative where it ends. Draw another digit."
            ),
            {"drawing": "25,12 78,12 60,48 45,90", "backward": False},
        ),
        Preset(
            "blind",
            tr("A kernel sees one direction"),
            tr(
                "The edge lies across, but the kernel compares left with right, so every output is 0. Layers need many "
                "kernels."
            ),
            {"image": [[0] * 6] * 3 + [[3] * 6] * 3, "backward": False},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("One small set of weights slides over the picture, and reports where its pattern is."),
        strengths=tr("Few weights, and a pattern that is learnt in one place is found in every place."),
        limits=tr("It sees only a small patch, in one orientation and at one size. Pooling forgets the exact place."),
        cost=tr("O(k²) for each output, with a k×k kernel."),
        origin=tr("Fukushima (1980). Trained by backpropagation: LeCun and others (1989)."),
    ),
    scores=(),
    takes="nothing",
    shared_source=LIBRARY[:1],
    exercise=Exercise(
        ("slide", "pool"),
        values=lambda rng: {
            "image": rng.integers(0, 5, (5, 5)).tolist(),
            "kernel": rng.choice([-2, -1, 1, 2, 3], (2, 2)).tolist(),
            "bias": int(rng.integers(-2, 3)),
            "pooling": str(rng.choice(["max", "average"])),
        },
    ),
)
