from mllab.lessonkit import supervised
from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Flag, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, LOSS, epochs_parameter, rate_parameter
from mllab.lessons.neural.sequences import length_parameter, sequence_parameter
from mllab.scene.frame import Panel
from mllab.text import tr


class Settings(LessonSettings):
    sequence = sequence_parameter("cabdbcad")
    task = Choice(
        "task",
        tr("Answer with"),
        tr("What the network must say."),
        "previous",
        {"previous": tr("An earlier letter"), "first": tr("The first letter"), "next": tr("A later letter")},
    )
    lag = Integer(
        "lag", tr("Lag"), tr("How many steps away that letter is."), 2, 1, 10, when={"task": ("previous", "next")}
    )
    bidirectional = Flag(
        "bidirectional", tr("Bidirectional"), tr("A second layer reads the sequence from its end."), False
    )
    hidden = Integer("hidden", tr("Hidden neurons"), tr("The size of the state, which is all its memory."), 8, 1, 16)
    length = length_parameter(8)
    rate = rate_parameter(0.02, live=True)
    epochs = epochs_parameter(12)


class Code(Pseudocode):
    START = 0, tr("start with h = 0, and random weights")
    FORWARD = 0, tr("each step: h from the last h and x")
    BACKWARD = 0, tr("each step back: hand δ on")
    TRAIN = 0, tr("train on many sequences")
    ANSWER = 0, tr("answer from the state")


ABOUT = About(
    settings=Settings,
    rare=("length", "rate", "epochs"),
    pseudocode=Code.lines(),
    panels=(
        Panel("unrolled", aspect="equal", height=2.3),
        Panel("gradient", tr("Gradient of the last answer"), row=1, leads=("backward",)),
        Panel("accuracy", tr("Test accuracy"), row=1, leads=("epoch", "done")),
    ),
    presets=(
        Preset(
            "long",
            tr("It forgets a long past"),
            tr("The gradient fades on its way back to the first letter, so the network never learns to keep it."),
            {"task": "first", "length": 28, "sequence": "cabdbcadbbdacadcbdabcadbbdca"},
            fails=True,
        ),
        Preset(
            "future",
            tr("It cannot see ahead"),
            tr("The state holds only what has been read, so for the next letter it can only guess."),
            {"task": "next", "lag": 1},
            fails=True,
        ),
        Preset(
            "both",
            tr("Reading both ways"),
            tr("A second layer reads from the end, so every step knows what comes after it too."),
            {"task": "next", "lag": 1, "bidirectional": True},
        ),
    ),
    card=Card(
        idea=tr(
            "A state is carried from step to step. Unrolled in time, it is a deep network whose layers share their "
            "weights."
        ),
        strengths=tr("Sequences of any length, with a fixed number of weights."),
        limits=tr("Gradients fade or explode over many steps, so it learns only short memories."),
        cost=tr("O(T·h²) for T steps and h neurons."),
        origin=tr("Elman (1990). Through time: Werbos (1990). Bidirectional: Schuster and Paliwal (1997)."),
    ),
    scores=(LOSS, supervised.SCORES[1]),
    takes="nothing",
    shared_source=LIBRARY,
    exercise=Exercise(values=lambda rng: {"epochs": 2}),
)
