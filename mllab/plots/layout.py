"""Which of a lesson's panels are open, and how they share the room."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from PySide6.QtCore import QRectF

from mllab.plots.style import Style
from mllab.plots.surface import Lens
from mllab.plots.text import laid, paragraph_height
from mllab.plots.ticks import SIZE, ticks_up
from mllab.scene.frame import PLANE, Axis, Panel, Plot, Port
from mllab.scene.geometry import Bounds
from mllab.text import Words, join, tr

GAP, RADIUS, HEADER, RIM, TAB = 8, 8, 30, 4, 28
TICK_COLUMN, TICK_ROW, AXIS_TITLE = 52, 24, 18
LOW = 280  # a card that is lower has no line for its axis's title
LEAST_ROOM = 90
NOTE = 14  # text size
OPENED = 0.3  # the share of the height that side charts get where there is room, or when the user opens one
PARTNER = 0.6  # the least height, against the first's, of a panel that leads for a while
Plots = Mapping[str, Plot]


@dataclass(frozen=True)
class Slot:
    panel: Panel
    card: QRectF
    picture: QRectF
    scale: float
    side: bool = False  # it can be folded away
    foot: float = 0.0  # the height of the notes under its axis

    def lens(self, bounds: Bounds) -> Lens:
        p = self.picture
        return Lens(self.panel.visible(bounds, p.width(), p.height()), p.left(), p.top(), p.width(), p.height())

    def port(self, bounds: Bounds | None = None) -> Port:
        """A lesson may count on some room for its margins, however far its panel is squeezed."""
        width, height = self.picture.width(), self.picture.height()
        return Port(width, height, bounds, min(self.scale, min(width, height) / LEAST_ROOM))

    def button(self, place: int) -> QRectF:
        """In the header, counted from the right."""
        size = round(25 * self.scale)
        return QRectF(self.card.right() - size * (place + 1) - 3, self.card.top() + 3, size, size)


@dataclass(frozen=True)
class Tab:
    """A side chart that is folded away."""

    title: Words
    box: QRectF


@dataclass(frozen=True)
class Layout:
    slots: Mapping[str, Slot] = field(default_factory=dict)  # row by row
    tabs: Mapping[str, Tab] = field(default_factory=dict)


@dataclass(frozen=True)
class Content:
    """What the panels hold. Until there are plots, every panel is expected to have one."""

    plots: Plots | None = None
    cameras: Mapping[str, Bounds] = field(default_factory=dict)
    phase: str = ""
    notes: Sequence[Words] = ()  # for the first panel

    def filled(self, panels: Sequence[Panel]) -> list[Panel]:
        plots = self.plots
        return [p for p in panels if plots is None or (p.key in plots and plots[p.key].marks)] or list(panels[:1])


def lay_out(panels: Sequence[Panel], area: QRectF, style: Style, content: Content | None = None) -> dict[str, Slot]:
    """All of them, in the lesson's rows."""
    rows = [[p for p in panels if p.row == row] for row in sorted({p.row for p in panels})]
    gap, slots = round(style.px(GAP)), dict[str, Slot]()
    for row, (top, height) in zip(
        rows, _shares(_heights(rows, area, style), area.top(), area.height(), gap), strict=True
    ):
        across = _shares([p.width for p in row], area.left(), area.width(), gap)
        for panel, (left, width) in zip(row, across, strict=True):
            card = QRectF(left, top, width, height)
            slots[panel.key] = _slot(panel, card, style, content or Content(), first=not slots)
    return slots


def _slot(panel: Panel, card: QRectF, style: Style, content: Content, first: bool) -> Slot:
    """Notes that would take too much of the card lie over the picture instead."""
    plot, foot = (content.plots or {}).get(panel.key), 0
    if first and content.notes:
        foot = math.ceil(paragraph_height(style, card.width() - style.px(24), style.say(join(*content.notes)), NOTE))
        foot = foot + round(style.px(5)) if foot < card.height() / 5 else 0
    panel = replace(panel, aspect="free") if plot and plot.stretched else panel
    return Slot(panel, card, _picture(panel, card.adjusted(0, 0, 0, -foot), style, content), style.px(1), foot=foot)


def arrange(
    panels: Sequence[Panel], area: QRectF, style: Style, content: Content, least: float, opened: Mapping[str, bool]
) -> Layout:
    """The main panels keep `least` square pixels. The others stand in a row below if that leaves them readable, and
    are otherwise folded into tabs. What the user has opened or closed stays so."""
    filled, gap = content.filled(panels), round(style.px(GAP))
    main = [p for p in filled if p.leads_in(content.phase, first=p is panels[0])] or filled[:1]
    side = [p for p in filled if p not in main]
    # The gaps between main panels are no part of them.
    spare = area.height() - least / max(area.width() - gap, 1) - gap * len({p.row for p in main})
    shown = _readable(side, area.width(), spare, style, opened)
    if len(shown) < len(side):
        strip = round(style.px(TAB)) + gap
        shown, area = _readable(side, area.width(), spare - strip, style, opened), area.adjusted(0, 0, 0, -strip)
        spare -= strip
    tabs = _tabs([p for p in side if p not in shown], area, style, content)
    main = [main[0], *(_beside(p, main[0], panels) if isinstance(p.leads, tuple) else p for p in main[1:])]
    if not shown:
        return Layout(lay_out(main, area, style, content), tabs)
    needed = style.px(max(p.needs for p in shown))
    roomy = min(max(OPENED * area.height(), needed), area.height() / 2)
    height = math.floor(min(roomy, spare) if spare >= needed else roomy)
    row = [replace(p, row=0) for p in shown]
    below = lay_out(row, area.adjusted(0, area.height() - height, 0, 0), style, replace(content, notes=()))
    above = lay_out(main, area.adjusted(0, 0, 0, -height - gap), style, content)
    return Layout(above | {key: replace(slot, side=True) for key, slot in below.items()}, tabs)


def _beside(partner: Panel, first: Panel, panels: Sequence[Panel]) -> Panel:
    """A panel that leads for a while. If it and the first both share their rows, they now share one."""
    if partner.row != first.row and all(sum(p.row == own.row for p in panels) > 1 for own in (partner, first)):
        return replace(partner, row=first.row, width=0.9 * first.width)
    return replace(partner, height=max(partner.height, PARTNER * first.height))


def _readable(
    side: Sequence[Panel], width: float, height: float, style: Style, opened: Mapping[str, bool]
) -> list[Panel]:
    wide = width >= style.px(240) * len(side)
    return [p for p in side if opened.get(p.key, wide and height >= style.px(p.needs))]


def _tabs(panels: Sequence[Panel], above: QRectF, style: Style, content: Content) -> dict[str, Tab]:
    gap, tabs = round(style.px(GAP)), {}
    for panel, (left, width) in zip(panels, _shares([1] * len(panels), above.left(), above.width(), gap), strict=True):
        plot = (content.plots or {}).get(panel.key)
        title = (
            (plot.title if plot else "")
            or panel.title
            or (tr("The points") if panel.key == PLANE else tr("The main picture"))
        )
        tabs[panel.key] = Tab(title, QRectF(left, above.bottom() + gap, width, round(style.px(TAB))))
    return tabs


def _heights(rows: Sequence[Sequence[Panel]], area: QRectF, style: Style) -> list[float]:
    """As the lesson shares them out, except that a low row is raised towards what it needs."""
    weights = [max(p.height for p in row) for row in rows]
    wanted = [area.height() * weight / sum(weights) for weight in weights]
    needed = [min(style.px(max(p.needs for p in row) + GAP), area.height() / (len(rows) + 0.8)) for row in rows]
    short = sum(max(need - want, 0) for need, want in zip(needed, wanted, strict=True))
    over = sum(max(want - need, 0) for need, want in zip(needed, wanted, strict=True))
    kept = 1 - short / over if over > 0 else 0
    return [max(need + max(want - need, 0) * kept, 1) for need, want in zip(needed, wanted, strict=True)]


def _shares(weights: Sequence[float], start: float, length: float, gap: int) -> list[tuple[int, int]]:
    edges = [round(start + (length + gap) * w / (sum(weights) or 1)) for w in accumulate(weights, initial=0.0)]
    return [(a, max(b - a - gap, 1)) for a, b in pairwise(edges)]


def _picture(panel: Panel, card: QRectF, style: Style, content: Content) -> QRectF:
    """The card without its header and the room for its axes."""
    usual = Axis("x") if panel.key == PLANE else None
    plot = (content.plots or {}).get(panel.key) or Plot((), Bounds(0, 1, 0, 1), usual, usual)
    x, y = plot.x, plot.y
    top = HEADER if panel.title or plot.title or x or y else RIM
    bottom = TICK_ROW + AXIS_TITLE * bool(x.name and card.height() >= style.px(LOW)) if x else 2 * RIM if y else RIM
    left, right = 2 * RIM if x else RIM, 2.5 * RIM if x or y else RIM
    if y:
        b = panel.visible(content.cameras.get(panel.key) or plot.bounds, card.width(), card.height())
        widths = [
            laid(style, text, SIZE).width / style.px(1) for _, text in ticks_up(b.y0, b.y1, card.height(), y, style)
        ]
        needed = max(widths, default=0) + 9 + AXIS_TITLE * bool(y.name)
        left = TICK_COLUMN + 16 * math.ceil(max(needed - TICK_COLUMN, 0) / 16)  # in steps, so that it seldom moves
    left, top, right, bottom = (round(style.px(v)) for v in (left, top, right, bottom))
    width, height = max(8, card.width() - left - right), max(8, card.height() - top - bottom)
    return QRectF(card.left() + left, card.top() + top, width, height)
