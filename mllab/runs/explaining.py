"""Turns what a lesson tells into what is shown: its arithmetic written out, and its terms tied to the picture."""

from collections.abc import Mapping

from mllab.data.dataset import Dataset
from mllab.lessonkit.telling import Pseudocode, Telling
from mllab.scene.formula import Work
from mllab.scene.frame import Explanation, Lit, Plot, tie_colour
from mllab.scene.lighting import lit
from mllab.scene.ties import Tie
from mllab.scene.worked import worked


def explanation(telling: Telling, line: Pseudocode, plots: Mapping[str, Plot], data: Dataset) -> Explanation:
    """Without plots, no term is coloured."""
    ties: list[Lit] = []
    numbers: dict[Tie, int | None] = {}

    def ink(latex: str, tie: Tie | None) -> str:
        if tie and tie not in numbers:
            found = lit(tie, plots, data)
            numbers[tie] = None if found is None else len(ties)
            ties.extend([found] if found else [])
        number = numbers[tie] if tie else None
        return latex if number is None else rf"\textcolor{{{tie_colour(number)}}}{{{latex}}}"

    filled, work = [], []
    for part in telling.work:
        written = worked(part, ink) if isinstance(part, Work) else None
        filled += written.lines if written else [str(part)]
        work += [(written.expression, written.shown)] if written and written.expression else []
    number = (telling.line or line).number
    return Explanation(telling.heading, telling.caption, number, telling.symbols, filled, telling.table, work, ties)
