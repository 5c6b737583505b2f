from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer, Line
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, LOSS, epochs_parameter, rate_parameter
from mllab.scene.frame import Panel
from mllab.text import percent, tr

FEWEST, MOST = 3, 100  # tokens


class Settings(LessonSettings):
    sequence = Line(
        "sequence",
        tr("Your sequence"),
        tr("Up to {n} words with spaces between, or else single characters. It is read as a loop.", n=MOST),
        "the cat sat on the mat and the dog lay on the rug .",
        longest=1000,
    )
    context = Integer("context", tr("Context"), tr("How many tokens it sees at once."), 5, 2, 8)
    heads = Choice("heads", tr("Heads"), tr("The heads share a token's 8 numbers."), "2", {n: n for n in "124"})
    masked = Flag("masked", tr("Mask the future"), tr("A token may attend only to itself and to earlier ones."), True)
    positions = Flag(
        "positions", tr("Position code"), tr("Without it, a token's vector says nothing of its place."), True
    )
    rate, epochs = rate_parameter(0.01, live=True), epochs_parameter(150)


class Code(Pseudocode):
    TRAIN = 0, tr("learn to predict each next token:")
    EMBED = 1, tr("embed it, and add its position")
    ATTEND = 1, tr("attend to earlier tokens")
    NORM = 1, tr("add the input, and normalise")
    FEED = 1, tr("feed forward, add, normalise")
    NEXT = 1, tr("softmax over the tokens")
    WRITE = 0, tr("write, a token at a time")


ABOUT = About(
    settings=Settings,
    rare=("rate", "epochs"),
    pseudocode=Code.lines(),
    panels=(
        Panel("block", aspect="equal", height=3),
        Panel("next", tr("The next token"), row=1, leads=("next", "write")),
        Panel("loss", tr("Loss"), row=1, leads=("epoch",)),
    ),
    presets=(
        Preset(
            "peek",
            tr("Without the mask it cheats"),
            tr(
                "Each token can read the next one, so the loss falls almost to 0: lower than any honest guess allows. "
                "With the future hidden, as it is in writing, it does worse."
            ),
            {"masked": False},
            fails=True,
        ),
        Preset(
            "short",
            tr("Too short a context"),
            tr("With two tokens it sees only “on the”, and cannot know whether the mat or the rug comes next."),
            {"context": 2},
            fails=True,
        ),
        Preset(
            "poem",
            tr("A poem, character by character"),
            tr(
                "In Li Bai's poem 明月 and 头 each come twice, with different sequels. It must look back to tell which."
            ),
            {"sequence": "床前明月光，疑是地上霜。举头望明月，低头思故乡。"},
        ),
    ),
    card=Card(
        idea=tr(
            "Tokens gather what they need from earlier ones by attention, and a small network works on each alone."
        ),
        strengths=tr("All places train at once, and blocks stack deep. Large language models are made of these."),
        limits=tr("It knows nothing beyond its context. On a text as short as this, it only learns by heart."),
        cost=tr("O(n²·d + n·d²) for n tokens of d numbers."),
        origin=tr("Vaswani and others (2017). For next tokens alone: Radford and others (2018)."),
    ),
    scores=(
        LOSS,
        Score("accuracy", tr("Right, future hidden"), percent),
        Score("last_accuracy", tr("Right, full context"), percent),
    ),
    takes="nothing",
    shared_source=LIBRARY,
    exercise=Exercise(values=lambda rng: {"epochs": 2}),
)
