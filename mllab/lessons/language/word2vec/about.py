from mllab.lessonkit.about import About, Card, Exercise, Preset
from mllab.lessonkit.parameters import Choice, Integer
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, LOSS, epochs_parameter, rate_parameter
from mllab.lessons.language import choices
from mllab.scene.frame import Panel
from mllab.text import tr


class Settings(LessonSettings):
    corpus = choices.CORPUS
    word = choices.WORD
    model = Choice(
        "model",
        tr("Model"),
        tr("Skip-gram predicts each neighbour from a word. CBOW predicts a word from the mean of its neighbours."),
        "skip-gram",
        {"skip-gram": "Skip-gram", "cbow": "CBOW"},
    )
    output = Choice(
        "output",
        tr("Output"),
        tr("The plain softmax scores every word. Negative sampling scores only the true one and a few noise words."),
        "sampling",
        {"sampling": tr("Negative sampling"), "softmax": tr("Plain softmax")},
    )
    window = choices.window_parameter()
    dimensions = choices.dimensions_parameter(6)
    negatives = Integer(
        "negatives",
        tr("Noise words"),
        tr("How many random words each true one is set against."),
        3,
        1,
        6,
        when={"output": ("sampling",)},
    )
    rate = rate_parameter(0.2)
    epochs = epochs_parameter(40)
    segment, vocabulary = choices.SEGMENT, choices.VOCABULARY


class Code(Pseudocode):
    START = 0, tr("give each word two random vectors")
    EACH = 0, tr("for each epoch, window by window")
    SCORE = 1, tr("score the true word, and noise words")
    UPDATE = 1, tr("pull the true one in, push noise away")
    SOFTMAX = 1, tr("or take a softmax over all words")
    COMPARE = 0, tr("compare words by their cosine")


ABOUT = About(
    settings=Settings,
    rare=("dimensions", "negatives", "rate", "epochs", "segment", "vocabulary"),
    pseudocode=Code.lines(),
    panels=(
        Panel("sentence", aspect="equal", needs=50),
        Panel("vectors", row=1, aspect="equal", height=5.2, leads=True),
        Panel("map", tr("Words"), row=1, aspect="equal", tailored=True, width=1.05, leads=True),
        Panel("loss", tr("Loss"), row=2, height=1.7),
    ),
    presets=(
        Preset(
            "cbow",
            tr("CBOW: guess the missing word"),
            tr(
                "The neighbours' vectors are averaged to predict the word between them. Related words still end up "
                "near."
            ),
            {"model": "cbow"},
        ),
        Preset(
            "softmax",
            tr("CBOW with the plain softmax"),
            tr(
                "The first form: every word of the vocabulary gets a chance, and every output vector moves at each "
                "example. Negative sampling was invented to save that work."
            ),
            {"model": "cbow", "output": "softmax"},
        ),
        choices.IN_CHINESE,
        choices.OPPOSITES,
    ),
    card=Card(
        idea=tr("Vectors are trained to predict neighbours, so words with the same neighbours get similar vectors."),
        strengths=tr("Each step touches only a few vectors, so it scales to billions of words."),
        limits=tr(
            "One vector serves all of a word's senses, opposites look alike, and it learns the text's prejudices."
        ),
        cost=tr("O(k·d) for each example, with k noise words and d dimensions."),
        origin=tr("Mikolov, Chen, Corrado and Dean (2013). Negative sampling: Mikolov and others (2013)."),
    ),
    scores=(LOSS, choices.WORDS),
    takes="nothing",
    shared_source=LIBRARY[:3],
    exercise=Exercise(values=lambda rng: {"epochs": 3}),
)
