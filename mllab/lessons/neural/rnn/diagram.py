"""A recurrent network unrolled through time."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessons.neural.rnn.algorithm import Phase
from mllab.lessons.neural.sequences import LETTERS
from mllab.maths.activations import softmax
from mllab.maths.training import Tape
from mllab.scene.diagram import Box, Diagram
from mllab.scene.marks import Role
from mllab.text import tr

HEIGHT, LEFT = 485, 78


def unrolled(tape: Tape, sequence: Ints, wanted: Ints, phase: Phase, now: int) -> Diagram:
    d, steps = Diagram(850, HEIGHT), len(sequence)
    pitch = min((842 - LEFT) / steps, 120)
    xs = LEFT + (842 - LEFT - pitch * steps) / 2 + pitch * (np.arange(steps) + 0.5)
    read = {Phase.START: 0, Phase.FORWARD: now + 1}.get(phase, steps)
    backward = phase is Phase.BACKWARD
    lanes = {"forth": (130, 270)} if "back" not in tape.named else {"forth": (272, 130), "back": (128, 130)}
    for way, (top, height) in lanes.items():
        order = slice(None, None, -1 if way == "back" else 1)
        states, blame = np.concatenate(tape.values(way))[order], np.concatenate(tape.gradients(way))[order]
        boxes = [Box(x - 0.32 * pitch, top, 0.64 * pitch, height) for x in xs.tolist()]
        for t, box in enumerate(boxes):
            known = t >= now if backward else t < read and (way == "forth" or read == steps)
            values, name, top_value = (blame, "δ", float(np.abs(blame).max())) if backward else (states, "h", 1.0)
            if known and pitch > 45:
                d.numbers(box, values[t][:, None], name, 2 + backward, top_value)
            elif known:
                d.image(box, values[t][:, None], name, top_value)
            else:
                d.tint(box, Role.FAINT, 0.5)
            d.spot(f"{way} {t}", replace(box, rows=states.shape[1]))
        starts, ends = [box.at(1) for box in boxes[:-1]], [box.at(0) for box in boxes[1:]]
        d.arrows(*((starts, ends) if way == "forth" else (ends, starts)))
        name = "δ" if backward else "h" + "←→"[way == "forth"] * (len(lanes) - 1)
        d.text((36, top + height / 2), name, 19, Role.MUTED, bold=True)
        if way == "forth" and phase in (Phase.FORWARD, Phase.BACKWARD):
            _now(d, boxes, now, not backward)
    d.arrows(_at(xs, 436), _at(xs, 404))
    roomy, letters = pitch > 36, [LETTERS[i] for i in sequence]
    d.texts(_at(xs, 454), letters, 20 if pitch > 30 else 15, Role.MUTED if roomy else Role.INK, bold=True, boxed=roomy)
    asked = np.arange(steps)[-len(wanted) :]
    p, shown = softmax(tape.output[0]), asked < (read if len(lanes) == 1 or read == steps else 0)
    d.arrows(_at(xs[asked], 126), _at(xs[asked], 98))
    d.texts(_at(xs[asked], 24), [LETTERS[i] for i in wanted], 19, Role.MUTED, bold=True)
    colours = np.where(p.argmax(axis=1) == wanted, 2, Role.WARNING)
    d.spot("answers", Box(xs[asked[0]] - pitch / 2, 8, pitch * len(asked), 88, 1, len(asked)))
    answered, sure = xs[asked[shown]], [f"{int(100 * min(v, 0.999))}%" for v in np.nan_to_num(p).max(axis=1)[shown]]
    d.nodes(_at(answered, 58), min(34, pitch - 2), colours[shown], text=[LETTERS[i] for i in p.argmax(axis=1)[shown]])
    d.texts(_at(answered, 86), sure, 13, Role.MUTED)
    d.texts([(38, 24), (38, 58), (38, 454)], [tr("target"), tr("answer"), tr("input")], 15, Role.MUTED, bold=True)
    return d


def _at(xs: Floats, y: float) -> Floats:
    return np.column_stack([xs, np.full(len(xs), y)])


def _now(d: Diagram, boxes: list[Box], t: int, forward: bool) -> None:
    box, colour = boxes[t], Role.ACCENT if forward else Role.WARNING
    d.outline(box, colour, key="now")
    if forward:
        d.flow([(box.at()[0], 436), *(b.at(1) for b in boxes[:t][-1:])], [box.at(0.5, 1), box.at(0)][: 1 + (t > 0)])
    elif t + 1 < len(boxes):
        d.flow(boxes[t + 1].at(0, 0.3), box.at(1, 0.3), colour)
    else:
        d.flow((box.at()[0], 98), box.at(0.5, 0), colour)
