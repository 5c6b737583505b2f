from mllab.data.generators import Recipe
from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, epochs_parameter, rate_parameter
from mllab.scene.frame import PLANE, Panel
from mllab.text import percent, tr


class Settings(LessonSettings):
    depth = Integer("depth", tr("Layers"), tr("The hidden layers of each network."), 20, 1, 60)
    width = Integer("width", tr("Width"), tr("The neurons in each layer."), 8, 2, 32)
    activation = Choice(
        "activation",
        tr("Activation"),
        tr("What each hidden neuron does to its weighted sum."),
        "tanh",
        {"tanh": "tanh", "relu": "ReLU", "sigmoid": "Sigmoid"},
    )
    gain = Number(
        "gain",
        tr("Starting weights"),
        tr("Their deviation, times the root of the width. Both networks start from the same weights."),
        0.5,
        0.05,
        3,
    )
    rate = rate_parameter(0.01, live=True)
    epochs = epochs_parameter(40)


class Code(Pseudocode):
    START = 0, tr("give both the same random weights")
    FORWARD = 0, tr("forward: F(h), or h + F(h)")
    BACKWARD = 0, tr("backward: the gradient at each layer")
    TRAIN = 0, tr("train both, batch by batch")
    COMPARE = 0, tr("compare them")


ABOUT = About(
    settings=Settings,
    rare=("gain", "rate", "epochs"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, tr("Residual"), aspect="near", height=1.75, leads=("start", "epoch", "done"), needs=220),
        Panel("plain", tr("Plain"), aspect="near", leads=("start", "epoch", "done"), needs=220),
        Panel("layers", tr("Layers"), row=1, aspect="equal", height=0.95, leads=("forward", "backward")),
        Panel("profile", tr("Gradient"), row=2, height=1.25, leads=("forward", "backward")),
        Panel("loss", tr("Loss"), row=2),
    ),
    presets=(
        Preset(
            "shallow",
            tr("Shallow needs no shortcut"),
            tr("Through two layers the gradient survives, so both learn. It is depth that stalls the plain network."),
            {"depth": 2, "rate": 0.05, "epochs": 100},
        ),
        Preset(
            "explode",
            tr("Shortcuts can pile up"),
            tr(
                "Each block adds to the signal, so with large weights it explodes. Real ResNets add batch "
                "normalisation for this."
            ),
            {"activation": "relu", "gain": 1.0},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Each block adds a change to its input, so signals and gradients have a direct path through any depth."
        ),
        strengths=tr("Very deep networks train, and a block that is not needed can simply add nothing."),
        limits=tr(
            "The sums can grow from block to block. With well-chosen starting weights, a plain network also goes "
            "deeper."
        ),
        cost=tr("One more addition for each neuron, and no more weights."),
        origin=tr("He, Zhang, Ren and Sun (2016)."),
    ),
    scores=(
        *supervised.SCORES,
        Score("plain_train_accuracy", tr("Plain, training"), percent),
        Score("plain_test_accuracy", tr("Plain, test"), percent),
    ),
    data=Recipe("rings", 200).make,
    max_rows=5000,
    takes="classes",
    shared_source=LIBRARY,
    exercise=Exercise(values=lambda rng: {"epochs": 3}),
)
