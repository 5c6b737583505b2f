from mllab.lessonkit.about import About, Card, Exercise, Preset, Score
from mllab.lessonkit.parameters import Choice, Flag, Integer, Number, Positions
from mllab.lessonkit.telling import Pseudocode
from mllab.lessons.optimisation import choices
from mllab.scene.frame import PLANE, Panel
from mllab.text import Words, tr

RULES: dict[str, Words] = {"sgd": tr("Plain"), "momentum": tr("Momentum"), "adam": "Adam"}


class Settings(choices.LandscapeSettings):
    objective = choices.objective_choice("valley")
    optimiser = Choice("optimiser", tr("Optimiser"), tr("How a gradient becomes a step."), "sgd", RULES)
    rate = Number(
        "rate",
        tr("Learning rate"),
        tr("What the gradient is multiplied by. Auto suits the objective."),
        0.0,
        0,
        1e6,
        (1e-4, 2),
        log=True,
        auto=True,
        live=True,
    )
    beta = Number(
        "beta", tr("Momentum β"), tr("How much of the earlier gradients momentum and Adam keep."), 0.8, 0, 0.999
    )
    compare = Flag(
        "compare",
        tr("Race the other two"),
        tr("Run the other optimisers from the same start, each at its automatic rate."),
        True,
    )
    iterations = Integer("iterations", tr("Iterations"), tr("Stop after this many moves."), 100, 1, 10_000, (1, 500))
    start = Positions("start", tr("Start"), tr("Where the descent begins. Drag it on the map."), ())


class Code(Pseudocode):
    START = 0, tr("choose a start")
    REPEAT = 0, tr("repeat")
    SLOPE = 1, tr("measure the gradient")
    MOVE = 1, tr("step against it, by the rule")
    RETURN = 0, tr("return the best ever seen")


ABOUT = About(
    settings=Settings,
    rare=("span", "iterations"),
    pseudocode=Code.lines(),
    panels=(
        Panel(PLANE, aspect="equal", height=2.7),
        choices.PROGRESS,
        Panel("slice", tr("f along the step"), row=1),
    ),
    presets=(
        Preset(
            "momentum",
            tr("Momentum runs down the valley"),
            tr(
                "At the same rate, gradients across the valley cancel and those along it add up, so momentum gets far "
                "ahead of plain descent."
            ),
            {"optimiser": "momentum"},
        ),
        Preset(
            "adam",
            tr("Adam ignores the scale"),
            tr(
                "This bowl is a hundred times steeper in y than in x. Adam divides each coordinate's step by the size "
                "of its gradient, so it heads for the middle at once."
            ),
            {"optimiser": "adam", "formula": "x^2/10 + 10y^2", "start": ((-4, 4),)},
        ),
        Preset(
            "diverge",
            tr("Too large a rate diverges"),
            tr(
                "Across this valley the curvature is 200, so the rate must stay below 2/200 = 0.01. At 0.0115, each "
                "step lands 1.3 times as far up the other side."
            ),
            {"rate": 0.0115, "compare": False, "start": ((-6.0, -3.4),)},
            fails=True,
        ),
        Preset(
            "trapped",
            tr("Stuck in a local minimum"),
            tr(
                "The gradient sees only the ground underfoot, so the descent stops in the nearest dip. Drag the start "
                "to try another."
            ),
            {"objective": "rastrigin", "compare": False, "iterations": 30},
            fails=True,
        ),
        Preset(
            "saddle",
            tr("Stopped on a saddle"),
            tr(
                "On the ridge, the gradient has no sideways part, so the descent stops at a saddle, where it is zero. "
                "Drag the start a little up or down."
            ),
            {"formula": "x^2 + (y^2 - 9)^2/10", "start": ((-4, 0),), "compare": False, "rate": 0.1, "iterations": 60},
            fails=True,
        ),
    ),
    card=Card(
        idea=tr(
            "The gradient points straight uphill, so step the other way. Momentum and Adam also remember earlier "
            "gradients."
        ),
        strengths=tr("Each step is cheap, even with millions of variables. It is how neural networks are trained."),
        limits=tr(
            "It needs a slope and a well-chosen rate. It zigzags in narrow valleys, and stops at local minima and "
            "saddles."
        ),
        cost=tr("One gradient a step. Here that is four evaluations, by central differences."),
        origin=tr("Cauchy (1847). Momentum: Polyak (1964). Adam: Kingma and Ba (2015)."),
    ),
    scores=(Score("value", "f"), Score("best", tr("Best")), Score("evaluations", tr("Evaluations"))),
    data=choices.first_painting,
    max_rows=choices.MAX_ROWS,
    uses_data_with=choices.PAINTED,
    shared_source=("mllab.maths.optimisers", "mllab.maths.objectives"),
    least_columns=2,
    exercise=Exercise(values=lambda rng: {"start": (rng.integers(-40, 41, (1, 2)) / 10).tolist()}),
)
