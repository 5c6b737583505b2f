from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.optimisation.gradient_descent.about import RULES, Settings
from mllab.lessons.optimisation.gradient_descent.algorithm import Phase, State, descend, gradient
from mllab.lessons.optimisation.gradient_descent.choosing import make_rule, usual_rate, usual_start
from mllab.lessons.optimisation.gradient_descent.story import PHASES, Story
from mllab.lessons.optimisation.search import Search
from mllab.maths.optimisers import Momentum
from mllab.scene.charts import LINEAR, LOG, Curve, chart
from mllab.scene.frame import PLANE, Axis, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Drag, Labels, Mark, Paths, Points, Role, Segments
from mllab.text import tr, vector

COLOURS = {"sgd": 5, "momentum": 2, "adam": 6}
DOTTED = 60  # the latest places are marked on the trail


class GradientDescent(Search[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s = self.settings
        self.rounds, self.name = s.iterations, s.optimiser
        self.start = np.array(s.start[0], float) if s.start else usual_start(s.objective, self.landscape)
        # The start and every move of each optimiser. They are few and small.
        self.moves: dict[str, list[State]] = {name: [] for name in RULES if s.compare or name == self.name}
        self.story = Story(self.landscape, job.digits, self.name, self.moves[self.name])

    def _descent(self, name: str) -> Iterator[State]:
        s, land = self.settings, self.landscape
        rate = (name == self.name and s.rate) or usual_rate(s.objective, land, name)
        if name == self.name:
            self.job.chose("rate", rate)
        rule = make_rule(name, rate, s.beta)
        for state in descend(land.f, self.start, rule, self.rounds, land.box.width):
            if state.phase in (Phase.START, Phase.MOVE):
                self.moves[name].append(state)
            yield state
            if "rate" in self.job.changed:
                rule.rate = s.rate or usual_rate(s.objective, land, name)

    def run(self, rng: Rng) -> Iterator[State | None]:
        for name in self.moves:
            if name != self.name:
                yield from (None for state in self._descent(name) if len(state.trail) % 200 == 0)
        for state in self._descent(self.name):
            if state.phase is Phase.UNDEFINED and not state.round:
                usual = usual_start(self.settings.objective, self.landscape).tolist()
                message = tr("f has no gradient at the start. Drag the start to where f is defined.")
                raise Unsuitable(message, Remedy(tr("Use the usual start"), {"start": (tuple(usual),)}))
            yield state

    def pace(self) -> Pace:
        return {Phase.SLOPE: Keep(first=3), Phase.MOVE: Keep(first=40, growth=1.06, of=self.rounds)}

    def ending(self, state: State) -> Ending:
        if state.phase not in (Phase.DIVERGED, Phase.UNDEFINED):
            return super().ending(state)
        message = (
            tr("The descent ran far off the map.")
            if state.phase is Phase.DIVERGED
            else tr("The descent stepped to where f is undefined.")
        )
        return Ending(
            "diverged", message, (Remedy(tr("Use the automatic rate"), {"rate": 0}),) if self.settings.rate else ()
        )

    def measure(self, state: State) -> Measures:
        found = {
            "iteration": max(state.round, default=0),
            "evaluations": state.tally.evaluations,
            "best": state.tally.value,
            "value": float(state.value),
        }
        return {name: value for name, value in found.items() if np.isfinite(value)}

    def result(self, state: State) -> dict[str, Any]:
        return {
            **super().result(state),
            "last": state.x.tolist(),
            "start": self.start.tolist(),
            "rate": state.rule.rate,
        }

    def _so_far(self, state: State) -> dict[str, list[State]]:
        """Each optimiser's moves up to this step, the chosen one last."""
        names = sorted(self.moves, key=lambda name: name == self.name)
        return {name: self.moves[name][: len(state.trail)] for name in names}

    def tell(self, step: Step[State]) -> Telling:
        state, told = step.state, self.story.tell(step.state)
        if len(self.moves) == 1:
            return told
        latest = {name: self._so_far(state)[name][-1] for name in RULES}
        leader = min(latest, key=lambda name: latest[name].value) if len(state.trail) > 1 else None
        rows = [
            Row([RULES[name], s.rule.rate, s.value if s.value < np.inf else "–"], COLOURS[name], name == leader)
            for name, s in latest.items()
        ]
        return replace(told, table=Table(tr("The race"), [tr("Optimiser"), tr("Rate η"), "f"], rows))

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, land, moves = step.state, self.landscape, self._so_far(step.state)
        marks = self.ground()
        for name, states in moves.items():
            marks += self._trail(name, np.array(list(states[-1].trail)))
        marks += self._arrows(state)
        marks.append(Points(key="start", xy=self.start[None], shape="ring", size=30, drag=Drag("start"), motion="cut"))
        legend = [
            *(Key(RULES[name], COLOURS[name], "line") for name in self.moves),
            Key(tr("start (drag it)"), Role.INK, "ring"),
        ]
        legend += [Key(tr("minimum"), Role.INK, "cross")] if land.minima else []
        bounds = Bounds.around(np.vstack([land.box.corners(), self.start]), 0.02)
        curves = [
            Curve(
                RULES[name],
                np.array([(s.tally.evaluations, s.value) for s in states[:: -1 - len(states) // 400][::-1]]),
                COLOURS[name],
            )
            for name, states in reversed(moves.items())
        ]
        progress = chart(curves, tr("evaluations"), 5 * min(self.rounds, 20), y=LOG if land.minima else LINEAR)
        return {
            PLANE: self.job.plane(marks, legend, bounds),
            "progress": replace(progress, legend=()),
            "slice": self._slice(state),
        }

    def _trail(self, name: str, trail: Floats) -> list[Mark]:
        colour, own = COLOURS[name], name == self.name
        last = trail[-2:]
        return [
            Paths(
                key=f"{name} trail",
                lines=[trail[:-1]],
                colour=colour,
                width=2.3 if own else 1.6,
                opacity=1 if own else 0.7,
            ),
            Segments(
                key=f"{name} move",
                start=last[:1],
                end=last[-1:],
                colour=colour,
                width=2.3 if own else 1.6,
                motion="grow",
            ),
            Points(key=f"{name} places", xy=trail[-DOTTED if own else -1 : -1], colour=colour, size=7, motion="cut"),
            Points(key=name, xy=trail[-1:], colour=colour, size=17 if own else 13, outlined=True),
        ]

    def _arrows(self, state: State) -> list[Mark]:
        """The gradient's direction, or the two parts of a step with momentum, tip to tail."""
        g, rule = state.gradient, state.rule
        if state.phase is Phase.SLOPE and g.any():
            tips = state.x + np.outer([1, -1], g / np.hypot(*g)) * 0.13 * self.landscape.box.width
            tails, names, colours = np.array([state.x, state.x]), ["g", "−g"], np.array([Role.MUTED, Role.INK])
        elif state.phase is Phase.MOVE and isinstance(rule, Momentum) and 1 < state.round[0] <= 12:
            turn = state.x + rule.rate * g
            tails, tips = np.array([state.trail[-2], turn]), np.array([turn, state.x])
            names, colours = ["βΔx", "−ηg"], np.array([Role.MUTED, Role.INK])
        else:
            return []
        places = tips if state.phase is Phase.SLOPE else (tails + tips) / 2
        return [
            Segments(key="arrows", start=tails, end=tips, colour=colours, width=3, arrow=True, motion="grow"),
            Labels(
                key="names", xy=places, text=names, colour=colours, anchor="right", size=17, bold=True, motion="cut"
            ),
        ]

    def _slice(self, state: State) -> Plot:
        """The ground along the step, with the tangent that the gradient promises."""
        land, moved = self.landscape, state.phase not in (Phase.START, Phase.SLOPE) and len(state.trail) > 1
        origin = state.trail[-2] if moved else state.x
        g = gradient(land.f, origin, land.box.width)
        way = state.x - origin if moved else -g
        length = float(np.hypot(*way))
        way = way / length if 0 < length < np.inf else np.array([1.0, 0.0])
        reach = max(2 * length, 0.004 * land.box.width) if moved else 0.3 * land.box.width
        along = np.linspace(-0.25, 1, 81) * reach
        ground = np.column_stack([along, land.f(origin + along[:, None] * way)])
        ground[ground == np.inf] = np.nan
        value = land.f(origin[None])[0]
        stops = np.array([[0, value], [length, state.value]])[: 1 + moved]
        colour = COLOURS[self.name]
        marks: list[Mark] = [
            Segments(key="ground", start=ground[:-1], end=ground[1:], colour=Role.MUTED, width=2.4, motion="cut")
        ]
        if np.isfinite([value, *g]).all() and state.phase is not Phase.START:
            ends = along[[0, -1]]
            marks.append(Paths(key="tangent", lines=[np.column_stack([ends, value + ends * (g @ way)])], dashed=True))
        if np.isfinite(stops).all():
            marks.append(
                Segments(
                    key="step", start=stops[:1], end=stops[-1:], colour=colour, width=2.4, arrow=True, motion="grow"
                )
            )
            marks.append(Points(key="stops", xy=stops, colour=colour, size=12, motion="cut"))
        return Plot(marks, Bounds.around(ground, 0.1), Axis(tr("distance")), Axis())

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        found, land = super().probe(step, pointer), self.landscape
        g = gradient(land.f, pointer.xy[0], land.box.width)
        if found is None or not 0 < np.hypot(*g) < np.inf:
            return found
        down = Segments(
            key="down",
            start=pointer.xy,
            end=pointer.xy - 60 * pointer.pixel[0] * g / np.hypot(*g),
            width=2.5,
            arrow=True,
        )
        return Probe([*found.text, f"∇f = {vector(g)}"], {PLANE: [down]})


LESSON = GradientDescent
