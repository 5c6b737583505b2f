"""The words and arithmetic that the searches share."""

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.telling import Telling
from mllab.lessons.optimisation.formula import written_out
from mllab.lessons.optimisation.landscape import Landscape
from mllab.maths.tally import Tally
from mllab.scene.formula import Expression, Work, maximum, minimum, term
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, number, quoted, tex, tr, vector

AXES = "xy"
LONGEST = 80  # characters of a typed formula that is worked out


class Narrator:
    def __init__(self, land: Landscape, digits: int) -> None:
        self.land, self.digits = land, digits

    def objective(self) -> Words | None:
        """A typed formula is the user's text, so it stands in the caption and not among the symbols."""
        return None if self.land.symbols else tr("The objective f is {formula}.", formula=quoted(self.land.typed))

    def evaluated(self, xy: Floats, value: float, tie: Tie) -> list[Work | str]:
        """f at one point, where the algorithm found this value."""
        if value < np.inf and 0 < len(self.land.typed) <= LONGEST:
            x, y = (term(along, tie=tie) for along in xy)
            return [Work("f", written_out(self.land.typed, x, y), value, tie=tie)]
        return [Work(f"f{tex(xy, self.digits)}", term(value), value, tie=tie)] if value < np.inf else []

    def verdict(self, tally: Tally, why: Words, tie: Tie | None = None) -> Telling:
        caption = tr(
            "After {count} evaluations the best point is {where}, with value {value}.",
            count=tally.evaluations,
            where=vector(tally.best, self.digits),
            value=tally.value,
        )
        miss = min((float(np.hypot(*(tally.best - place))) for place in self.land.minima), default=None)
        judged = None if miss is None else tr("It is {d} from a true minimum.", d=miss)
        if not tally.found:
            caption, judged = tr("No point that was tried has a finite value."), None
        work = self.evaluated(tally.best, tally.value, tie or Tie("best"))
        return Telling(
            tr("The result"), join(why, caption, judged), [r"x^{*}=\arg\min_x f(x)", *self.land.symbols], work
        )


def held(value: Expression, low: float, high: float) -> Expression:
    """Between two limits. Only one that it passes is written."""
    exact = value.evaluate()
    return minimum(value, high) if exact > high else maximum(value, low) if exact < low else value


def improvement(before: float, now: float, digits: int = 3) -> Words:
    if now == np.inf:
        return tr("No point that was tried has a finite value.")
    old, new = apart(before, now)
    if old == new or before == np.inf:
        return tr("The best so far is {value}.", value=number(now, digits))
    return tr("The best so far falls from {old} to {new}.", old=old, new=new)


def spread(X: Floats) -> float:
    """The typical distance of a population from its centre."""
    return float(np.sqrt(X.var(axis=0).sum()))
