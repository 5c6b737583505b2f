"""The function that a search minimises, the box it searches, and its contour map."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.endings import Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessons.optimisation import formula
from mllab.lessons.optimisation.choices import LandscapeSettings
from mllab.maths import objectives
from mllab.maths.objectives import Objective
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Field
from mllab.text import InputError, tr

SQUARE = Bounds(-5, 5, -5, 5)
CELLS = 96
WELLS = (
    r"f\approx-\Sigma_p\,(e^{-(d/0.045)^2/2}+0.05\,e^{-(d/0.2)^2/2})",
    r"d=\Vert x-p\Vert\,/\,(x_{\max}-x_{\min})",
)
USE_SPHERE = Remedy(tr("Use the sphere instead"), {"objective": "sphere"})


@dataclass(frozen=True, eq=False)
class Landscape:
    function: Objective
    box: Bounds
    minima: tuple[tuple[float, float], ...] = ()  # where they are known; the value there is 0
    typed: str = ""  # the function as one would type it, for working it out
    symbols: tuple[str, ...] = ()  # and in LaTeX

    def f(self, X: Floats) -> Floats:
        """Where the function is undefined, it counts as the worst."""
        values = self.function(X)
        return np.where(np.abs(values) < 1e150, values, np.inf)

    @property
    def low(self) -> Floats:
        return np.array([self.box.x0, self.box.y0], float)

    @property
    def high(self) -> Floats:
        return np.array([self.box.x1, self.box.y1], float)

    @cached_property
    def heights(self) -> Floats:
        values = self.f(self.box.grid(CELLS, CELLS))
        return values[values < np.inf]

    @cached_property
    def field(self) -> Field:
        """Levels by quantile, closer near the bottom, suit a function of any scale."""
        levels = np.quantile(self.heights, np.linspace(0, 1, 9) ** 1.7)
        levels = levels[np.diff(levels, prepend=-np.inf) > 1e-9 * np.abs(levels).max()]
        return Field(key="landscape", at=self.f, levels=levels)


KNOWN = {
    "sphere": Landscape(objectives.sphere, SQUARE, ((0, 0),), "x^2 + y^2", ("f=x^2+y^2",)),
    "valley": Landscape(
        objectives.valley,
        SQUARE,
        ((0, 0),),
        "(sqrt(3)x + y)^2/4 + 25(sqrt(3)y - x)^2",
        (r"f=(\sqrt{3}x+y)^2/4+25(\sqrt{3}y-x)^2",),
    ),
    "rosenbrock": Landscape(
        objectives.rosenbrock,
        Bounds(-2, 2, -1, 3),
        ((1, 1),),
        "(1 - x)^2 + 100(y - x^2)^2",
        ("f=(1-x)^2+100(y-x^2)^2",),
    ),
    "rastrigin": Landscape(
        objectives.rastrigin,
        SQUARE.scaled(1.024, 1.024),
        ((0, 0),),
        "20 + x^2 + y^2 - 10cos(2pi x) - 10cos(2pi y)",
        (r"f=20+x^2+y^2", r"\quad-10\cos(2\pi x)-10\cos(2\pi y)"),
    ),
    "ackley": Landscape(
        objectives.ackley,
        SQUARE,
        ((0, 0),),
        "20 + e - 20exp(-0.2sqrt((x^2 + y^2)/2)) - exp((cos(2pi x) + cos(2pi y))/2)",
        (r"f=20+e-20\exp(\text{−}0.2\sqrt{(x^2+y^2)/2})", r"\quad-\exp((\cos(2\pi x)+\cos(2\pi y))/2)"),
    ),
    "himmelblau": Landscape(
        objectives.himmelblau,
        SQUARE,
        ((3, 2), (-2.805118, 3.131312), (-3.779310, -3.283186), (3.584428, -1.848126)),
        "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        ("f=(x^2+y-11)^2+(x+y^2-7)^2",),
    ),
}


def chosen_landscape(job: Job, settings: LandscapeSettings) -> Landscape:
    if settings.objective == "painted":
        return _painted(job.X[:, :2])
    if settings.objective != "formula":
        return KNOWN[settings.objective]
    span, typed = settings.span, settings.formula
    try:
        landscape = Landscape(formula.parse(typed), Bounds(-span, span, -span, span), typed=typed)
    except InputError as error:
        raise Unsuitable(error.message, USE_SPHERE) from None
    if not len(landscape.heights):
        raise Unsuitable(tr("The formula has no finite value anywhere in this range."), USE_SPHERE)
    return landscape


def _painted(xy: Floats) -> Landscape:
    """Each point digs a round well. A spline through their sum costs the same for any number of points."""
    from scipy.interpolate import RectBivariateSpline  # slow to import, and only painting needs it

    on_the_usual_map = np.abs(xy).max() <= 5 and np.abs(xy).max() > 0.01
    box = SQUARE if on_the_usual_map else Bounds.around(xy, 0.1).squared(1, 1)
    corner, size = np.array([box.x0, box.y0]), np.array([box.width, box.height])
    knots, inside = np.linspace(0, 1, CELLS), (xy - corner) / size

    def wells(width: float) -> Floats:
        across, up = (np.exp(-((knots[:, None] - along) ** 2) / (2 * width**2)) for along in inside.T)
        return across @ up.T

    # A wide, shallow dip round each well gives the far ground a slope.
    spline = RectBivariateSpline(knots, knots, -wells(0.045) - 0.05 * wells(0.2))

    def depth(X: Floats) -> Floats:
        places = (X - corner) / size
        nearest = np.clip(places, 0, 1)
        return spline.ev(*nearest.T) + ((places - nearest) ** 2).sum(axis=1)

    return Landscape(depth, box, symbols=WELLS)
