from mllab.lessonkit import drills
from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.language import choices
from mllab.scene.frame import Panel
from mllab.text import tr


class Settings(LessonSettings):
    corpus = choices.CORPUS
    word = choices.WORD
    window = choices.window_parameter()
    weighting = Choice(
        "weighting",
        tr("Weighting"),
        tr("PPMI asks how much more often two words meet than chance would have it."),
        "ppmi",
        {"counts": tr("Raw counts"), "log": "ln(1 + n)", "ppmi": "PPMI"},
    )
    dimensions = choices.dimensions_parameter(8)
    segment, vocabulary = choices.SEGMENT, choices.VOCABULARY


class Code(Pseudocode):
    ONE_HOT = 0, tr("give each word a one-hot vector")
    COUNT = 0, tr("slide a window, and count neighbours")
    WEIGH = 0, tr("weigh the counts")
    SVD = 0, tr("keep the SVD's k strongest directions")
    COMPARE = 0, tr("compare words by their cosine")


ABOUT = About(
    settings=Settings,
    rare=("dimensions", "segment", "vocabulary"),
    pseudocode=Code.lines(),
    panels=(
        Panel("sentence", aspect="equal", needs=50),
        Panel("matrix", row=1, aspect="equal", height=6.5, width=1.1, leads=True),
        Panel("map", tr("Words"), row=1, aspect="equal", tailored=True, leads=True),
    ),
    presets=(
        choices.IN_CHINESE,
        choices.OPPOSITES,
        Preset(
            "raw",
            tr("Raw counts hear only “the”"),
            tr(
                "Nearly every noun stands beside “the”, so with raw counts a king looks much like a cat. PPMI "
                "discounts that."
            ),
            {"weighting": "counts", "word": "king"},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr("Words that keep the same company are alike. Count the company, then compress the counts."),
        strengths=tr("One pass over the text, no training, and the same answer every time."),
        limits=tr("The matrix grows with the square of the vocabulary. A word has one vector for all its senses."),
        cost=tr("O(n·w) to count n words, and O(V³) for the SVD."),
        origin=tr("Harris (1954). SVD: Deerwester and others (1990). PMI: Church and Hanks (1990)."),
    ),
    scores=(choices.WORDS, Score("read", tr("Words read"))),
    takes="nothing",
    exercise=Exercise(
        ("weigh", "svd", "done"), values=lambda rng: {"corpus": drills.some_lines(rng, Settings.corpus.default)}
    ),
)
