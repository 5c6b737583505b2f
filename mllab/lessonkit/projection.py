"""How rows of any number of inputs are laid on the plane: by two columns, on a line, or by principal components."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.arrays import Floats
from mllab.data.dataset import Picture
from mllab.lessonkit.coding import Input, usual
from mllab.maths.scaling import denoised
from mllab.text import Words, few, number, percent, tr

ENOUGH = 20_000  # rows to find the components from


@dataclass(frozen=True, eq=False)
class Projection:
    centre: Floats  # the row that a slice goes through
    axes: Floats  # inputs × 2: the plane's two directions, of length 1; on a number line the second is 0
    names: tuple[Words, Words]
    pair: tuple[int, ...] = ()  # the inputs that are drawn as they are, if any are
    slice: Words = ""

    @classmethod
    def of_columns(cls, centre: Floats, pair: Sequence[int], names: Sequence[str], words: Words = "") -> "Projection":
        axes = np.zeros((len(centre), 2))
        axes[list(pair), range(len(pair))] = 1
        return cls(centre, axes, (names[0], [*names, ""][1]), tuple(pair), words)

    def place(self, X: Floats) -> Floats:
        if self.pair == (0, 1):
            return X[..., :2]
        if self.pair:
            return np.stack([X[..., self.pair[0]], X[..., self.pair[-1]] * (len(self.pair) - 1)], axis=-1)
        return np.nan_to_num(X - self.centre) @ self.axes

    def moved(self, X: Floats, xy: Floats) -> Floats:
        """Rows shifted along the plane, so that they are drawn at these places."""
        if not self.pair:
            return X + (xy - self.place(X)) @ self.axes.T
        X = np.array(X, float)
        X[..., list(self.pair)] = xy[..., : len(self.pair)]
        return X

    @cached_property
    def origin(self) -> Floats:
        """The row at the place (0, 0)."""
        return self.lift(np.zeros(2))

    def lift(self, xy: Floats) -> Floats:
        whole = self.pair == (0, 1) and len(self.centre) == 2
        return xy if whole else self.moved(np.broadcast_to(self.centre, (*xy.shape[:-1], len(self.centre))), xy)


def project(X: Floats, inputs: Sequence[Input], picture: Picture) -> Projection:
    """The first two measured columns, unless components are asked for or there are no such two."""
    nominal = [each.levels is not None for each in inputs]
    centre = np.nan_to_num([usual(x, kind) for x, kind in zip(X.T, nominal, strict=True)])
    numbers = [i for i, kind in enumerate(nominal) if not kind] or [0]
    if len(numbers) > 2 and picture != "columns" and (picture == "components" or not any(i.measured for i in inputs)):
        return _components(X, centre, numbers)
    pair = numbers[:2]
    rest = [
        f"{each.name} = {each.levels[int(value)] if each.levels else number(value)}"
        for i, (each, value) in enumerate(
            zip(inputs, denoised(centre, np.fmax.reduce(X, initial=0)).tolist(), strict=True)
        )
        if i not in pair
    ]
    words = tr("The shading is a slice at {values}", values=few(rest, 3))
    return Projection.of_columns(centre, pair, [inputs[i].name for i in pair], words)


def _components(X: Floats, centre: Floats, numbers: Sequence[int]) -> Projection:
    some = np.nan_to_num(X[:: 1 + len(X) // ENOUGH] - centre)[:, numbers]
    _, spreads, directions = np.linalg.svd(np.vstack([some, np.zeros((1, len(numbers)))]), full_matrices=False)
    axes = np.zeros((len(centre), 2))
    axes[numbers] = directions[:2].T
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), (0, 1)])  # so that the picture never flips by chance
    variances = (spreads / (spreads[0] or 1)) ** 2
    first, second = (
        tr("Component {n} ({share} of the variance)", n=i + 1, share=percent(variances[i] / (variances.sum() or 1)))
        for i in range(2)
    )
    return Projection(
        centre, axes, (first, second), (), tr("The shading is a slice along these components, through the mean")
    )
