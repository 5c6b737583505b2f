from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Integer, Line
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessonkit.trained import LIBRARY, epochs_parameter, rate_parameter
from mllab.lessons.language import choices
from mllab.scene.frame import Panel
from mllab.text import tr


class Settings(LessonSettings):
    corpus = choices.CORPUS
    prompt = Line(
        "prompt",
        tr("Predict what follows"),
        tr("The start of a sentence. If this is empty, the text's own is used."),
        "",
        auto=True,
    )
    context = Integer("context", tr("Context"), tr("How many earlier words it sees."), 3, 1, 4)
    dimensions = choices.dimensions_parameter(4)
    hidden = Integer("hidden", tr("Hidden neurons"), tr("The size of the hidden layer."), 12, 2, 64)
    rate = rate_parameter(0.01, live=True)
    epochs = epochs_parameter(30)
    segment, vocabulary = choices.SEGMENT, choices.VOCABULARY


class Code(Pseudocode):
    START = 0, tr("start with random weights")
    LOOK_UP = 0, tr("look up each word's vector")
    CONCATENATE = 0, tr("concatenate them")
    HIDDEN = 0, tr("pass through the hidden layer")
    SOFTMAX = 0, tr("softmax over the next word")
    TRAIN = 0, tr("train all of it, the vectors too")


ABOUT = About(
    settings=Settings,
    rare=("dimensions", "hidden", "rate", "epochs", "segment", "vocabulary"),
    pseudocode=Code.lines(),
    panels=(
        Panel("network", aspect="equal", height=1.3),
        Panel(
            "map",
            tr("Word vectors"),
            row=1,
            aspect="equal",
            tailored=True,
            width=1.1,
            leads=("start", "epoch", "done"),
            needs=240,
        ),
        Panel("perplexity", tr("Perplexity"), row=1),
    ),
    presets=(
        choices.IN_CHINESE,
        Preset(
            "short",
            tr("One word is too little"),
            tr(
                "After “feeds the” an animal must come, but with one word of context it sees only “the”, and expects a "
                "person."
            ),
            {"context": 1, "prompt": "the queen feeds the"},
            fails=True,
        ),
        Preset(
            "longer",
            tr("More context knows better"),
            tr("With three words in view, it knows that an animal follows “queen feeds the”."),
            {"prompt": "the queen feeds the"},
        ),
    ),
    card=Card(
        idea=tr(
            "A network predicts the next word from learnt vectors of the last few, so what it learns of one word helps "
            "with similar ones."
        ),
        strengths=tr("It gives sensible chances to sequences that it never saw, which counting cannot."),
        limits=tr("Its context is fixed and short, and the softmax over every word is slow."),
        cost=tr("O(h·V) for each word, with h hidden neurons and V words."),
        origin=tr("Bengio, Ducharme, Vincent and Jauvin (2003)."),
    ),
    scores=(
        Score("perplexity", tr("Perplexity")),
        Score("test_perplexity", tr("Held out")),
        Score("unigram", tr("Unigram")),
    ),
    takes="nothing",
    shared_source=LIBRARY,
)
