from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY
from mllab.lessons.neural.digits import DRAWING
from mllab.scene.frame import Panel
from mllab.text import tr


class Settings(LessonSettings):
    network = Choice(
        "network",
        tr("Network"),
        tr("A whole network, or a block that larger networks repeat."),
        "alexnet",
        {
            "lenet": "LeNet-5",
            "alexnet": "AlexNet",
            "inception": tr("Inception module"),
            "basic": tr("ResNet basic block"),
            "bottleneck": tr("ResNet bottleneck"),
        },
    )
    split = Flag(
        "split",
        tr("Split over two GPUs"),
        tr("As in the paper, whose GPUs had 3 GB each."),
        True,
        when={"network": ("alexnet",)},
    )
    reduce = Flag(
        "reduce",
        tr("1×1 reductions"),
        tr("Thin the channels before the large kernels."),
        True,
        when={"network": ("inception",)},
    )
    size = Integer(
        "size",
        tr("Input size"),
        tr("The side of the picture. Auto is the paper's."),
        0,
        0,
        4096,
        (0, 512),
        auto=True,
        when={"network": ("lenet", "alexnet")},
    )
    drawing = DRAWING


class Code(Pseudocode):
    EACH = 0, tr("for each layer, from the input on")
    CONV = 1, tr("convolution: few, shared weights")
    POOL = 1, tr("pooling: smaller maps")
    DENSE = 1, tr("dense: a weight for every pair")
    BRANCHES = 1, tr("branches: concatenate, or add")
    TOTAL = 0, tr("add up the parameters")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel("network", aspect="equal", height=1.9),
        Panel("parameters", tr("Parameters in each layer"), row=1, width=3.1, leads=True),
        Panel("field", tr("Receptive field"), row=1, aspect="equal"),
    ),
    presets=(
        Preset(
            "inception",
            tr("Four views at once"),
            tr(
                "The module tries several kernel sizes side by side, and 1×1 layers keep that cheap. Turn them off to "
                "compare."
            ),
            {"network": "inception"},
        ),
        Preset(
            "bottleneck",
            tr("Wider, yet smaller"),
            tr("The bottleneck carries four times the channels of the basic block, with fewer parameters."),
            {"network": "bottleneck"},
        ),
        Preset(
            "large",
            tr("Dense layers do not scale"),
            tr(
                "On a large picture LeNet's convolutions stay the same size, but its first dense layer grows to "
                "millions."
            ),
            {"network": "lenet", "size": 224},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Going deeper, maps get smaller, channels more numerous, and each cell sees more of the picture."),
        strengths=tr("Convolutions hold few weights. Branches and shortcuts let networks grow wide and deep."),
        limits=tr("Dense layers hold most of the weights. The blocks here run with untrained weights."),
        cost=tr("k²·c·c′ weights for a convolution, whatever the size of the picture."),
        origin=tr(
            "LeCun and others (1998); Krizhevsky, Sutskever and Hinton (2012); Szegedy and others (2015); He and "
            "others (2016)."
        ),
    ),
    scores=(Score("parameters", tr("Parameters so far")),),
    takes="nothing",
    shared_source=LIBRARY[:1],
    exercise=Exercise(phases=("conv", "pool"), values=lambda rng: {"size": int(rng.integers(100, 400))}),
)
