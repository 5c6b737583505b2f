from mllab.data.generators import Recipe
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer, Sizes
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, rate_parameter
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr


class Settings(LessonSettings):
    layers = Sizes(
        "layers",
        tr("Hidden layers"),
        tr("The neurons in each hidden layer, such as 4, 3. Empty for none."),
        (10, 10),
        6,
        32,
    )
    activation = Choice(
        "activation",
        tr("Activation"),
        tr("What each hidden neuron does to its weighted sum."),
        "tanh",
        {"tanh": "tanh", "relu": "ReLU", "sigmoid": "Sigmoid", "linear": tr("Linear")},
    )
    optimiser = Choice(
        "optimiser",
        tr("Optimiser"),
        tr("How a gradient becomes a step."),
        "adam",
        {"sgd": "SGD", "momentum": tr("Momentum"), "adam": "Adam"},
    )
    rate = rate_parameter(0.01, (1e-4, 10), live=True)
    loss = Choice(
        "loss",
        tr("Loss"),
        tr("What training makes small."),
        "cross-entropy",
        {"cross-entropy": tr("Cross-entropy"), "squared": tr("Squared error")},
    )
    penalty, strength = supervised.penalty_parameters(0.003)
    batch = Integer(
        "batch", tr("Batch size"), tr("How many points each step learns from."), 32, 1, 100_000, (1, 512), log=True
    )
    epochs = Integer(
        "epochs", tr("Epochs"), tr("How many times every point is used."), 300, 1, 10_000, (1, 2000), log=True
    )
    standardise = Flag(
        "standardise",
        tr("Standardise inputs"),
        tr("The network first scales each input to mean 0 and deviation 1."),
        True,
    )


class Code(Pseudocode):
    START = 0, tr("start with random weights")
    EACH = 0, tr("for each epoch, batch by batch")
    FORWARD = 1, tr("forward: outputs, and the loss")
    BACKWARD = 1, tr("backward: the gradient")
    UPDATE = 1, tr("step against the gradient")
    ANSWER = 0, tr("answer with the likeliest class")


ABOUT = About(
    settings=Settings,
    rare=("loss", "penalty", "strength", "batch", "epochs", "standardise"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="near", height=3, width=1.1),
        Panel("network", tr("Network"), tailored=True, leads=True),
        Panel("loss", tr("Loss"), row=1),
    ),
    presets=(
        Preset(
            "xor",
            tr("XOR with four neurons"),
            tr("Each hidden neuron draws one line. The output combines the lines into what no single line can do."),
            {"layers": (4,), "activation": "relu", "epochs": 200},
            Recipe("xor", 200, 0.0).make,
        ),
        Preset(
            "linear",
            tr("Linear layers add nothing"),
            tr(
                "Linear maps of linear maps are linear, so however deep the network is, its border stays a straight "
                "line."
            ),
            {"layers": (4, 4, 4), "activation": "linear", "epochs": 40},
            Recipe("rings").make,
            fails=True,
        ),
        Preset(
            "overfit",
            tr("Too long on too little"),
            tr("Training loss keeps falling while test loss turns up: the network is learning the noise. Try L2."),
            {"layers": (16, 16), "holdout": 0.6, "epochs": 600},
            Recipe("moons", 300, 1.0, seed=1).make,
            fails=True,
        ),
        Preset(
            "explode",
            tr("Too large a rate diverges"),
            tr("Each step overshoots the minimum by more than the last, so the weights and the loss explode."),
            {"activation": "relu", "optimiser": "sgd", "rate": 10},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Layers of simple neurons bend the plane until the classes can be parted. Gradients tune every weight."
        ),
        strengths=tr("With enough neurons it can draw any border, and it finds its own features."),
        limits=tr("It needs tuning, can overfit or get stuck, and its weights explain little."),
        cost=tr("O(n·w) an epoch, for n points and w weights."),
        origin=tr("Rumelhart, Hinton and Williams (1986). Adam: Kingma and Ba (2015)."),
    ),
    scores=(Score("train_loss", tr("Loss")), *supervised.SCORES),
    data=Recipe("spirals", 320, 0.2).make,
    max_rows=20_000,
    takes="classes",
    shared_source=LIBRARY,
)
