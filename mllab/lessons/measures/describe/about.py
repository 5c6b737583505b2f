from functools import partial

from mllab.lessonkit.about import About, Card, Preset, Score
from mllab.lessonkit.parameters import Choice, Integer, Name, Order
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.measures.describe.examples import bicycle_hire, bus_routes, two_groups
from mllab.scene.frame import PLANE, Panel
from mllab.text import tr

SCALE_NAMES = {
    "nominal": tr("nominal"),
    "ordinal": tr("ordinal"),
    "interval": tr("interval"),
    "ratio": tr("ratio"),
}


class Settings(LessonSettings):
    column = Name(
        "column",
        tr("Column to describe"),
        tr("Its name, or its number from 1. Left empty, it is the column on the x axis."),
        "",
    )
    scale = Choice(
        "scale",
        tr("Its type"),
        tr("The values alone cannot tell an attribute's type, so correct the guess if it is wrong."),
        "auto",
        {"auto": tr("guess"), **SCALE_NAMES},
    )
    order = Order(
        "order",
        tr("Order of its values"),
        tr("From least to greatest, such as: low, medium, high."),
        "",
        when={"scale": ("ordinal",)},
    )
    bins = Integer(
        "bins", tr("Histogram bins"), tr("Auto takes 1 + log₂ n, by Sturges' rule."), 0, 0, 200, (0, 30), auto=True
    )


class Code(Pseudocode):
    SCALE = 0, tr("name each attribute's type")
    MISSING = 0, tr("count the missing values")
    SCATTER = 0, tr("plot one column against another")
    BIN = 0, tr("count the values in each bin")
    ECDF = 0, tr("sort; step up by 1/n at each value")
    SUMMARY = 0, tr("sum up, as far as the type allows")


ABOUT = About(
    settings=Settings,
    pseudocode=Code.lines(),
    panels=(
        Panel("table", tr("The table"), height=1.25, tailored=True),
        Panel(PLANE, leads=("scale", "missing", "scatter")),
        Panel("histogram", tr("Histogram"), row=1, leads=("bin", "summary")),
        Panel("ecdf", tr("Empirical CDF"), row=1, leads=("ecdf",)),
    ),
    presets=(
        Preset(
            "ordinal",
            tr("An ordinal attribute"),
            tr("Wind has an order, so it has a CDF and a median. Its steps have no known size, so it has no mean."),
            {"column": "wind"},
        ),
        Preset(
            "codes",
            tr("Numbers that are names"),
            tr(
                "Route numbers look like amounts, so their type is guessed wrongly and the mean is a bus that does not "
                "exist. Set the type to Nominal."
            ),
            data=bus_routes,
            fails=True,
        ),
        Preset(
            "disguised",
            tr("Missing values in disguise"),
            tr(
                "Two unknown temperatures were written as −99. Nothing counts as missing, and the mean is dragged far "
                "down. The median moves far less."
            ),
            data=partial(bicycle_hire, -99.0),
            fails=True,
        ),
        Preset(
            "bins",
            tr("Bins hide two groups"),
            tr(
                "With two bins the histogram looks flat, and the mean falls where nobody is. The CDF needs no bins: "
                "its level stretch shows the gap."
            ),
            {"bins": 2},
            two_groups,
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "Look before you model. An attribute's type says which sums make sense, and its distribution shows what is "
            "usual and what is odd."
        ),
        strengths=tr(
            "It assumes nothing, and catches errors early. The empirical CDF keeps every value and needs no bins."
        ),
        limits=tr(
            "A histogram's shape depends on its bins. Leaving out missing values is safe only if they are missing at "
            "random. One column at a time hides how columns relate."
        ),
        cost=tr("O(n log n) a column, to sort n values."),
        origin=tr("The four scales: Stevens (1946). Bins: Sturges (1926). Exploratory analysis: Tukey (1977)."),
    ),
    scores=(
        Score("values", tr("Known values")),
        Score("missing", tr("Missing")),
        Score("mean", tr("Mean")),
        Score("median", tr("Median")),
    ),
    data=bicycle_hire,
    max_rows=200_000,
    by_column=True,
    takes="anything",
    shared_source=("mllab.maths.histograms",),
)
