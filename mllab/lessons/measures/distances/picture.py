"""What each step draws on the plane."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessons.measures.distances.algorithm import UNITLESS, A, B, C, Phase, State, saving
from mllab.lessons.measures.distances.story import AXIOMS, DETOURS, LETTERS, PAIRS
from mllab.maths.distances import Metric
from mllab.scene.frame import Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Contours, Drag, Ellipses, Field, Labels, Mark, Points, Role, Segments
from mllab.text import number, tr

_TURN = np.linspace(0, 2 * np.pi, 241)
_COMPASS = np.column_stack([np.cos(_TURN), np.sin(_TURN)]).round(15)


def contour(key: str, centre: Floats, d: float, metric: Metric, colour: int) -> Mark:
    """The points at distance d from the centre."""
    if metric.name in UNITLESS:
        return Contours(key=f"{key} lines", at=_from(centre, metric), levels=np.array([d]), colour=colour, width=3)
    # A norm grows in proportion along each ray, so its contour is exact, and can glide into the next one.
    rays = _COMPASS
    if metric.name == "mahalanobis" and metric.precision is not None:  # a thin ellipse needs most rays near its tips
        left, sizes, right = np.linalg.svd(metric.precision)
        rays = rays @ (left / np.sqrt(np.maximum(sizes, 1e-14 * sizes[0]))) @ right
    ring = centre + d * rays / metric.between(rays, np.zeros((1, 2)))
    return Segments(key=key, start=ring[:-1], end=ring[1:], colour=colour, width=3)


def _from(centre: Floats, metric: Metric) -> Callable[[Floats], Floats]:
    return lambda xy: metric.between(xy, centre[None])[:, 0]


class Picture:
    def __init__(self, job: Job, points: Floats, covariance: Floats, drag: Drag) -> None:
        self.job, self.points, self.covariance, self.drag = job, points, covariance, drag

    def plot(self, state: State) -> Plot:
        job, points, shown = self.job, self.points, 3 if state.phase in AXIOMS else 2
        ground, legend = self._ground(state)
        lit = state.metric.name == "mahalanobis" and state.phase is not Phase.DIFFERENCES
        cloud = replace(job.cloud(Role.NONE), opacity=0.8 if lit else 0.3)
        # C is always in the list that a drag writes back; while it plays no part, it is small and pale.
        handles = Points(
            key="points",
            xy=points,
            colour=np.array([0, 1, 2 if shown == 3 else Role.FAINT]),
            size=np.array([30, 30, 30 if shown == 3 else 20]),
            outlined=True,
            text=list(LETTERS),
            drag=self.drag,
        )
        seen = [job.bounds.scaled(0.9, 0.9).corners(), points]
        if state.metric.name in UNITLESS:
            seen.append(np.zeros((1, 2)))
        elif state.phase not in DETOURS:
            reach = np.hypot(*(points[B] - points[A]))
            centres = points[: 2 if state.phase is Phase.SYMMETRY else 1]
            seen += [centres + reach, centres - reach]
        return job.plane([*ground, cloud, *self._lines(state), handles], legend, Bounds.around(np.vstack(seen), 0.07))

    def _ground(self, state: State) -> tuple[list[Mark], list[Key]]:
        metric, d, (a, b, _) = state.metric, float(state.d[A, B]), self.points
        if state.phase is Phase.COVARIANCE or np.isnan(d):
            variances, directions = np.linalg.eigh(self.covariance)
            axes = directions * np.sqrt(np.maximum(variances, 0))
            centres = np.tile(self.job.X.mean(axis=0), (2, 1))
            ellipses = Ellipses(
                key="spread", centres=centres, axes=np.array([axes, 2 * axes]), colour=Role.ACCENT, fill=0.7
            )
            return [ellipses], [Key("1σ, 2σ", Role.ACCENT, "line")]
        if state.phase is Phase.DIFFERENCES or d == 0:
            return [], []
        if state.phase in DETOURS:
            return self._shortcuts(metric, d)
        through_b = contour("contour", a, d, metric, Role.ACCENT)
        legend = [Key(tr("{d} from {point}", d=d, point="A"), Role.ACCENT, "line")]
        if state.phase is Phase.SYMMETRY:
            legend.append(Key(tr("{d} from {point}", d=d, point="B"), B, "line"))
            return [through_b, contour("back", b, float(state.d[B, A]), metric, B)], legend
        levels = d * np.linspace(0, 2, 9) ** (2 if metric.name in UNITLESS else 1)
        return [Field(key="field", at=_from(a, metric), levels=levels), through_b], legend

    def _shortcuts(self, metric: Metric, direct: float) -> tuple[list[Mark], list[Key]]:
        """Where C would give a shorter way than the direct one; for a metric, the lengths of the detours."""
        from_a, from_b = (_from(point, metric) for point in self.points[:2])
        if metric.name not in UNITLESS and not (metric.name == "minkowski" and metric.r < 1):
            levels = direct * np.linspace(1, 3, 9)
            detours = Field(key="field", at=lambda xy: from_a(xy) + from_b(xy), levels=levels)
            return [detours], []

        def scores(xy: Floats) -> Floats:
            saved = saving(np.array(direct), from_a(xy), from_b(xy))
            return np.column_stack([0 * saved, saved])

        region = Field(key="shortcuts", at=scores, colour=np.array([Role.PAPER, Role.WARNING]))
        return [region], [Key(tr("C here is a shortcut"), Role.WARNING, "square")]

    def _lines(self, state: State) -> list[Mark]:
        points, (a, b, _) = self.points, self.points
        marks: list[Mark] = []
        if state.metric.name in UNITLESS and state.phase is not Phase.DIFFERENCES:
            marks += [
                Segments(key="rays", start=0 * points[:2], end=points[:2], colour=Role.MUTED, width=1.8, dashed=True),
                Points(key="origin", xy=np.zeros((1, 2)), shape="cross", size=14),
            ]
        if state.phase in AXIOMS:
            start, end = points[np.array(PAIRS).T]
            text = [number(state.d[pair]) for pair in PAIRS]
            # Each label stands outside the triangle, where neither a point on its side nor a highlight hides it.
            normals = (end - start)[:, ::-1] * (1, -1)
            normals *= np.where((normals * (points[[C, B, A]] - start)).sum(axis=1) <= 0, 1, -1)[:, None]
            sizes = np.hypot(*normals.T)[:, None]
            aside = 0.14 * sizes.max() * normals / np.where(sizes > 0, sizes, 1)
            return [*marks, *_sides(start, end, text, np.array([Role.INK, C, C]), aside)]
        if marks:
            return marks
        corner = np.array([b[0], a[1]])
        text = [number(difference) for difference in b - a]
        marks = _sides(np.array([a, corner]), np.array([corner, b]), text, np.array([Role.MUTED] * 2))
        return [*marks, Segments(key="direct", start=a[None], end=b[None], dashed=True, width=2)]


def _sides(start: Floats, end: Floats, text: list[str], colours: Ints, aside: Floats | float = 0.0) -> list[Mark]:
    places = (start + end) / 2 + aside
    return [
        Segments(key="sides", start=start, end=end, colour=colours, width=3),
        Labels(key="lengths", xy=places, text=text, colour=colours, size=16, boxed=True),
    ]
