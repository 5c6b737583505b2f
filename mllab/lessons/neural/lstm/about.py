from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Integer, Number
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, epochs_parameter, rate_parameter
from mllab.lessons.neural.sequences import length_parameter, sequence_parameter
from mllab.scene.frame import Panel
from mllab.text import percent, tr


class Settings(LessonSettings):
    sequence = sequence_parameter("cabdbdadbbdacadcbdabdadb")
    length = length_parameter(24)
    hidden = Integer("hidden", tr("Cells"), tr("The size of the state, which is all its memory."), 6, 1, 8)
    forget_bias = Number(
        "forget_bias",
        tr("Forget bias"),
        tr("The forget gates' starting bias. If it is positive, the input gates start at minus this."),
        3.0,
        -4,
        6,
    )
    rate = rate_parameter(0.02, live=True)
    epochs = epochs_parameter(16)


class Code(Pseudocode):
    TRAIN = 0, tr("train to remember the first letter")
    EACH = 0, tr("for each letter")
    FORGET = 1, tr("forget gate: what to keep")
    INPUT = 1, tr("input gate: what to write")
    CELL = 1, tr("update the cell state")
    OUTPUT = 1, tr("output gate: what to show")
    ANSWER = 0, tr("answer from the state")


GATES = ("forget", "input", "cell", "output")

ABOUT = About(
    settings=Settings,
    rare=("rate", "epochs"),
    pseudocode=Code.lines(),
    panels=(
        Panel("cell", aspect="equal", height=1.3, leads=("start", *GATES, "letter", "done")),
        Panel("time", tr("Over time"), row=1, aspect="equal", width=1.9, leads=("letter", "done"), needs=200),
        Panel("accuracy", tr("Test accuracy"), row=1, width=1.5, leads=("epoch",)),
        Panel("weights", tr("Weights"), row=1, aspect="equal", width=1.15, leads=("start", "epoch", *GATES), needs=200),
    ),
    presets=(
        Preset(
            "short",
            tr("A short lag needs no gates"),
            tr("Over five steps the gradient survives, so the plain recurrent network learns the task too."),
            {"length": 5, "sequence": "cabdb"},
        ),
        Preset(
            "shut",
            tr("Forget gates that start shut"),
            tr(
                "If the cells start by wiping themselves, no gradient reaches the first letter, and the LSTM fails too."
            ),
            {"forget_bias": -2},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "A cell state runs through time almost untouched. Learnt gates decide what it keeps, takes in and shows."
        ),
        strengths=tr("Gradients last over many steps, so it learns long memories."),
        limits=tr("It has four times the weights, must run step by step, and depends on how its gates start."),
        cost=tr("O(T·h²) for T steps and h neurons."),
        origin=tr("Hochreiter and Schmidhuber (1997). The forget gate: Gers, Schmidhuber and Cummins (2000)."),
    ),
    scores=(supervised.SCORES[1], Score("rnn_test_accuracy", tr("Plain RNN"), percent)),
    takes="nothing",
    shared_source=("mllab.lessons.neural.rnn.algorithm", *LIBRARY),
    exercise=Exercise(values=lambda rng: {"sequence": "".join(rng.choice(list("abcd"), 4)), "length": 4, "epochs": 1}),
)
