"""A lesson works out its size before it starts, and refuses what would not fit in memory."""

from bisect import bisect_right
from collections.abc import Callable

from mllab.lessonkit.endings import LESSON_DATA, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.parameters import Integer
from mllab.text import join, tr

ROOM = 10**9  # bytes to work in, besides the data and the recorded steps
NUMBER = 8  # bytes
FEWEST_ROWS = 100  # of a sample that is worth offering


def require_room(job: Job, numbers: Callable[[int, int], int], setting: Integer | None = None) -> None:
    """`numbers` is how many the lesson would hold at once, given its training rows and the value of `setting`."""
    rows, value = len(job.X), int(job.value(setting)) if setting else 0
    if (size := NUMBER * numbers(rows, value)) <= ROOM:
        return
    message = tr(
        "This would take about {size} GB of memory, and a lesson may use {most} GB.",
        size=float(f"{size / 1e9 + 0.05:.2g}"),
        most=ROOM // 10**9,
    )
    if setting and (lower := _largest(range(max(int(setting.low), 1), value), lambda v: numbers(rows, v))):
        label = tr("Set “{name}” to {value}", name=setting.label, value=lower)
        raise Unsuitable(join(message, tr("Lower “{name}”.", name=setting.label)), Remedy(label, {setting.name: lower}))
    if fewer := _largest(range(FEWEST_ROWS, rows, FEWEST_ROWS), lambda n: numbers(n, value)):
        sample = Remedy(tr("Take a sample of {size}", size=fewer), {"sample": fewer})
        raise Unsuitable(join(message, tr("Use fewer rows or columns.")), sample)
    raise Unsuitable(join(message, tr("Use fewer columns, or a smaller table.")), LESSON_DATA)


def require_width(job: Job, most: int, setting: Integer | None = None) -> None:
    """For a lesson whose time grows much faster than its columns. Each column counts `setting` times."""
    columns = job.X.shape[1]
    if (width := columns * (int(job.value(setting)) if setting else 1)) <= most:
        return
    message = tr("This lesson takes at most {most} inputs, and here there would be {count}.", most=most, count=width)
    if setting and (lower := most // columns):
        label = tr("Set “{name}” to {value}", name=setting.label, value=lower)
        raise Unsuitable(message, Remedy(label, {setting.name: lower}))
    raise Unsuitable(join(message, tr("Use fewer columns, or a smaller table.")), LESSON_DATA)


def _largest(values: range, numbers: Callable[[int], int]) -> int | None:
    """That fits."""
    fitting = bisect_right(values, ROOM // NUMBER, key=numbers)
    return values[fitting - 1] if fitting else None
