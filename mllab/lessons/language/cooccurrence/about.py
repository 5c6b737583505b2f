from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice
from mllab.lessons.language import choices
from mllab.scene.frame import Panel
from mllab.text import tr

ABOUT = About(
    own_parameters=(
        choices.CORPUS,
        choices.WORD,
        choices.window_parameter(),
        Choice(
            "weighting",
            tr("Weighting"),
            tr("PPMI asks how much more often two words meet than chance would have it."),
            "ppmi",
            {"counts": tr("Raw counts"), "log": "ln(1 + n)", "ppmi": "PPMI"},
        ),
        choices.dimensions_parameter(8),
        *choices.READING,
    ),
    rare=("dimensions", "segment", "vocabulary"),
    pseudocode=(
        (0, tr("give each word a one-hot vector")),
        (0, tr("slide a window, and count neighbours")),
        (0, tr("weigh the counts")),
        (0, tr("keep the SVD's k strongest directions")),
        (0, tr("compare words by their cosine")),
    ),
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
)
