from dataclasses import replace

from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Integer, Number, Positions
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, LOSS, epochs_parameter, rate_parameter
from mllab.lessons.neural.digits import DRAWING
from mllab.scene.frame import Panel
from mllab.text import tr


class Settings(LessonSettings):
    hidden = Integer(
        "hidden",
        tr("Hidden neurons"),
        tr("In each half. With none, the network is linear."),
        32,
        0,
        128,
        (0, 64),
        zero=tr("none"),
        implies={"code": ()},
    )
    size = Integer("size", tr("Code size"), tr("How many numbers a picture is squeezed into."), 2, 2, 32, (2, 16))
    noise = Number("noise", tr("Noise"), tr("The deviation of the noise that is added to each input pixel."), 0.0, 0, 1)
    drawing = replace(DRAWING, implies={"code": ()})
    rate, epochs = rate_parameter(0.01, live=True), epochs_parameter(32)
    code = Positions("code", tr("Code"), tr("Drag the star, and the decoder draws what is there."), ())


class Code(Pseudocode):
    START = 0, tr("start with random weights")
    TRAIN = 0, tr("learn to copy each picture:")
    ENCODE = 1, tr("encode it as a few numbers")
    DECODE = 1, tr("decode those into a picture")
    COMPARE = 1, tr("compare it with the original")
    USE = 0, tr("decode any code")


ABOUT = About(
    settings=Settings,
    rare=("rate", "epochs"),
    pseudocode=Code.lines(),
    panels=(
        Panel(
            "codes",
            tr("The codes of held-out digits"),
            height=3,
            width=1.5,
            leads=("start", "epoch", "encode", "decode", "done"),
        ),
        Panel("network", tr("Through the network"), aspect="equal", leads=True),
        Panel(
            "copies", tr("Digits and their copies"), row=1, aspect="equal", width=1.5, height=1.5, leads=("compare",)
        ),
        Panel("loss", tr("Loss"), row=1),
    ),
    presets=(
        Preset(
            "linear",
            tr("A linear one finds PCA"),
            tr("With no hidden layer, the loss falls to that of two principal components, and can go no lower."),
            {"hidden": 0, "epochs": 60},
        ),
        Preset(
            "denoise",
            tr("Removing noise"),
            tr(
                "It is given spoilt digits and asked for clean ones. Noise does not fit through the code, and shape "
                "does."
            ),
            {"noise": 0.3, "size": 12},
        ),
        Preset(
            "stranger",
            tr("It can copy only what it knows"),
            tr(
                "Given a cross, it returns something like a digit, with several times the usual error. It is no "
                "general compressor, though that error does flag strange inputs."
            ),
            {"drawing": "10,10 90,90;90,10 10,90"},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Train a network to copy its input through a narrow code. The code must keep what matters most."),
        strengths=tr(
            "It needs no labels, follows curved structure that PCA cannot, and can place and decode new points."
        ),
        limits=tr(
            "Copies are blurred, the code's axes mean nothing, and codes between the groups may decode to nonsense."
        ),
        cost=tr("O(n·w) an epoch, for n examples and w weights."),
        origin=tr("Baldi and Hornik (1989); Hinton and Salakhutdinov (2006). Denoising: Vincent and others (2008)."),
    ),
    scores=(LOSS, Score("pca_loss", tr("PCA's loss")), Score("test_loss", tr("Test loss"))),
    takes="nothing",
    shared_source=LIBRARY,
    exercise=Exercise(values=lambda rng: {"epochs": 2}),
)
