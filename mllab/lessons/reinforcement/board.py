"""What the lessons on grid worlds share: the checked world, its picture with the brushes, and the result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.endings import Remedy, Unsuitable, example
from mllab.lessonkit.job import Job
from mllab.lessonkit.structures import FLOOR, START, WALL
from mllab.maths.worlds import MOVES, GridWorld
from mllab.scene.diagram import Box, Diagram, sign_colours
from mllab.scene.frame import Painting, View
from mllab.scene.marks import Role
from mllab.text import Words, fixed, number, tr

WIDTH, HEIGHT, BRUSH = 850, 560, "brush:"
NAMES = ("up", "right", "down", "left")
WORDS = (tr("↑ up"), tr("→ right"), tr("↓ down"), tr("← left"))
WAYS = np.array(MOVES, float)[:, ::-1]  # across and down
BRUSHES: dict[str, Words] = {
    "": tr("No brush"),
    WALL: tr("Wall"),
    FLOOR: tr("Floor"),
    "1": "+1",
    "-1": "−1",
    START: tr("Start"),
}


def world_of(job: Job) -> GridWorld:
    values, tiles = job.values, np.array(job.values["grid"], object)
    rewards = np.array([np.nan if isinstance(tile, str) else tile for tile in tiles.flat], float)
    starts = np.flatnonzero(tiles == START).tolist()
    world = GridWorld(
        tiles == WALL, rewards, next(iter(starts), None), values["slip"], values["step_reward"], values["discount"]
    )
    restore = example(job.experiment.about.parameter("grid"))
    discount = Remedy(tr("Discount by 0.9"), {"discount": 0.9})
    if not world.exits.any():
        tiles[0, -1] = 1
        add = [Remedy(tr("Add an exit"), {"grid": tiles.tolist()})] * bool(np.isin(tiles, (FLOOR, START)).any())
        raise Unsuitable(tr("The grid has no exit. Give a cell a number, its reward."), *add, restore)
    if not world.free.any():
        raise Unsuitable(tr("The grid has no floor to walk on."), restore)
    if len(starts) > 1:
        raise Unsuitable(
            tr("The grid has more than one start: {cell} is another.", cell=place(world, starts[1])), restore
        )
    if world.discount == 1 and len(shut := np.flatnonzero(world.free & np.isinf(world.distances))):
        message = tr(
            "No exit can be reached from {cell}, so with no discount it has no value.", cell=place(world, shut[0])
        )
        raise Unsuitable(message, discount)
    if world.discount == 1 and world.step_reward > 0:
        raise Unsuitable(
            tr("With a reward for every move and no discount, never leaving earns without limit."), discount
        )
    if world.discount == 1 and world.step_reward == 0:
        job.notes.append(tr("Delay costs nothing here, so a best move need not lead to an exit."))
    return world


def place(world: GridWorld, state: int) -> Words:
    row, column = divmod(int(state), world.walls.shape[1])
    return tr("row {row}, column {column}", row=row + 1, column=column + 1)


class Board(Diagram):
    """The cells, tinted by their values. With a `view`, it has brushes and can be painted."""

    def __init__(
        self, world: GridWorld, values: Floats, view: View | None, title: Words = "", numbers: bool = True
    ) -> None:
        rows, columns = world.walls.shape
        self.side = side = min((WIDTH - 12) / columns, HEIGHT / rows)
        super().__init__(WIDTH, side * rows + (56 if view else 8), title)
        self.world, box = world, Box((WIDTH - side * columns) / 2, 4, side * columns, side * rows)
        said = [
            number(v) if end else fixed(v, 1 + (side > 100) + (abs(v) < 10)) * numbers
            for v, end in zip(values.tolist(), world.exits, strict=True)
        ]
        words = np.where(world.walls, "", np.reshape(said, (rows, columns))).tolist()
        top = np.abs(values[world.free]).max(initial=0.0)
        top = max(top, min(np.abs(values[world.exits]).max(), 1)) or 1
        strength = np.where(world.exits, 2.2, 1.1 * np.abs(values) / top).reshape(rows, columns)
        colours = sign_colours(values.reshape(rows, columns))
        self.box = self.spot("cells", self.cells(box, words, colours, strength=strength, size=28, text_share=0.27))
        edges = [(box.at(0, r / rows), box.at(1, r / rows)) for r in range(rows + 1)]
        edges += [(box.at(c / columns, 0), box.at(c / columns, 1)) for c in range(columns + 1)]
        self.lines([start for start, _ in edges], [end for _, end in edges], Role.MUTED, 1.3, opacity=0.6)
        for state in np.flatnonzero(~world.free).tolist():
            self.tint(self.cell(state).grown(-5 * world.exits[state]), Role.MUTED, 0 if world.exits[state] else 6, 2)
        if world.start is not None:
            self.text(self.cell(world.start).at(0.12, 0.15), START, 15, Role.MUTED, bold=True)
        if view:
            self._brushes(view)

    def _brushes(self, view: View) -> None:
        held = next((name.removeprefix(BRUSH) for name, _ in reversed(view.folds) if name.startswith(BRUSH)), "")
        places = [(WIDTH / 2 + 112 * (i - 2.5), self.height - 22) for i in range(len(BRUSHES))]
        colours = np.array([Role.ACCENT if tile == held else Role.FAINT for tile in BRUSHES])
        folds = [(BRUSH + tile, True) for tile in BRUSHES]
        self.texts(places, list(BRUSHES.values()), 15, colours, boxed=True, bold=True, folds=folds)
        self.editing = Painting("grid", self.box.bounds, held) if held else None

    def cell(self, state: int) -> Box:
        return self.box.cells(*divmod(int(state), self.box.columns))

    def centres(self, states: Sequence[int] | Ints) -> Floats:
        return np.array([self.cell(state).at() for state in states]).reshape(-1, 2)

    def policy(
        self, moves: Ints, states: Ints, colours: Any = Role.INK, reach: tuple[float, float] = (0.24, 0.47)
    ) -> None:
        centres, ways = self.centres(states), self.side * WAYS[moves[states]]
        start = reach[0] + 0.07 * (reach[0] > 0) * np.abs(WAYS[moves[states], :1])  # a number is wider than it is tall
        self.arrows(centres + start * ways, centres + reach[1] * ways, colours, 2 + self.side / 60, key="policy")

    def explain_moves(self, Q: Floats) -> None:
        for state in np.flatnonzero(self.world.free).tolist():
            lines = [
                tr("{move}: {value}", move=word, value=number(q, 4)) for word, q in zip(WORDS, Q[state], strict=True)
            ]
            self.explain(self.cell(state), place(self.world, state), *lines)


def described(world: GridWorld, values: Floats, moves: Ints) -> dict[str, Any]:
    policy = np.where(world.exits, "exit", np.array(NAMES)[moves])
    parts = {"values": values, "policy": policy}
    return {
        name: np.where(world.walls, np.array(None), part.reshape(world.walls.shape)).tolist()
        for name, part in parts.items()
    }
