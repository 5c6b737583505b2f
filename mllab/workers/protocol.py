"""What the window and the worker say to each other. `run` numbers the runs, so stale answers can be dropped."""

from dataclasses import dataclass

from mllab.data.dataset import Dataset
from mllab.documents.experiment import Setup
from mllab.lessonkit.decisions import Decisions
from mllab.lessonkit.endings import Ending
from mllab.runs.outline import Stop
from mllab.scene.frame import Frame, Pointer, Probe, View
from mllab.text import Words


@dataclass(frozen=True)
class Start:
    run: int
    setup: Setup
    data: Dataset | None  # None: the one sent before
    stop_after: tuple[int, Ending] | None = None  # replays a run that was cut short


@dataclass(frozen=True)
class Show:
    """Frames to send, the most urgent first, each as soon as it is recorded. Replaces any earlier list."""

    run: int
    steps: tuple[int, ...]
    view: View


@dataclass(frozen=True)
class Ask:
    run: int
    step: int
    pointer: Pointer


@dataclass(frozen=True)
class Cancel:
    run: int
    steps: int  # the window has been told of these, so a replay first records them again


@dataclass(frozen=True)
class Progress:
    run: int
    steps: int
    share: float | None = None
    ending: Ending | None = None
    printed: str = ""  # by the user's own code
    verdict: Words = ""


@dataclass(frozen=True)
class Outlined:
    """The steps recorded since the last report."""

    run: int
    first: int
    stops: list[Stop]


@dataclass(frozen=True)
class Decided:
    """Sent whenever the run's decisions change."""

    run: int
    decisions: Decisions


@dataclass(frozen=True)
class Shown:
    run: int
    view: View
    frame: Frame


@dataclass(frozen=True)
class Drafted:
    """Nearly the last frame, to be shown until that comes. It is no step of the run."""

    run: int
    frame: Frame


@dataclass(frozen=True)
class Answer:
    run: int
    ask: Ask
    probe: Probe | None


@dataclass(frozen=True)
class Fault:
    """A frame or a probe could not be made. The run itself goes on."""

    run: int
    ending: Ending


Request = Start | Show | Ask | Cancel
Reply = Progress | Outlined | Decided | Shown | Drafted | Answer | Fault
