"""Tries a lesson on large input, in a process of its own whose memory and time are capped."""

import multiprocessing
import resource
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import psutil

from mllab import catalogue
from mllab.data.dataset import Dataset
from mllab.lessonkit.about import load_about
from mllab.lessonkit.lesson import load_lesson
from mllab.runs.recorder import Recording
from mllab.text import say
from tests.helpers import experiment

CAP = 2500 * 2**20  # bytes of address space, beyond what the process had when it was forked
SILENCE = 60  # seconds without a word, after which the window too gives a worker up


class Shape(NamedTuple):
    rows: int
    columns: int = 2
    classes: int = 3

    def __str__(self):
        return f"{self.rows}x{self.columns}" + f"/{self.classes}" * (self.classes != 3)


@dataclass(frozen=True)
class Trial:
    lesson: str
    shape: Shape | None = None  # None: its own data, or the longest text
    values: dict = field(default_factory=dict)

    def __str__(self):
        return " ".join([self.lesson, str(self.shape or "own"), *(f"{k}={v}" for k, v in self.values.items())])

    def experiment(self):
        about = load_about(catalogue.entry(self.lesson))
        text = {about.corpus.name: prose(about.corpus.longest)} if about.corpus else {}
        data = self.shape and blobs(self.shape, about.takes == "values")
        return experiment(self.lesson, data, **text, **(about.uses_data_with if data else {}), **self.values)


class Outcome(NamedTuple):
    ending: str  # "cut" if its time ran out, and "stuck" if it then stayed silent
    seconds: float  # of the processor, as are the next two
    silence: float = 0.0  # the longest wait for a yield or a report
    standstill: float = 0.0  # the longest wait for the progress to rise
    frame: float = 0.0  # the slower of the first and the last
    share: float | None = None
    megabytes: int = 0  # at the peak, with the data but without Python and its libraries
    message: str = ""
    remedies: tuple = ()


class Cut(BaseException):
    """Time is up. The recorder would take an Exception for a fault."""


def at_limit(lesson):
    about = load_about(catalogue.entry(lesson))
    return Trial(lesson, Shape(about.max_rows) if about.max_rows else None)


def blobs(shape, numeric_label):
    """They overlap, so that no learner has an easy time."""
    rng = np.random.default_rng(0)
    labels = np.arange(shape.rows) % shape.classes
    X = rng.normal(size=(shape.rows, shape.columns))
    X[:, :5] += 2 * rng.normal(size=(shape.classes, shape.columns))[labels, :5]
    if not numeric_label:
        return Dataset.of_points("blobs", X, labels)
    data = Dataset.of_points("blobs", np.column_stack([X, X[:, 0] + labels]))
    return Dataset(data.name, data.columns, data.features[:-1], shape.columns)


def prose(length):
    """Short words, whose frequencies follow Zipf's law."""
    chances = 1 / np.arange(1, 1501)
    drawn = np.random.default_rng(0).choice(len(chances), (length // 30, 12), p=chances / chances.sum())
    return ". ".join(" ".join(np.base_repr(i + 10, 36) for i in sentence) for sentence in drawn)[:length]


def attempt(trial, seconds):
    """Records for at most so long, and then makes the first frame and the last."""
    load_lesson(catalogue.entry(trial.lesson))
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=lambda: theirs.send(_capped(trial, seconds)))
    child.start()
    theirs.close()
    try:
        return ours.recv()
    except EOFError:
        child.join()
        return Outcome("stuck" if child.exitcode == -signal.SIGPROF else "failed", seconds + SILENCE)
    finally:
        child.kill()
        child.join()


def _capped(trial, seconds):
    inherited = psutil.Process().memory_info()
    resource.setrlimit(resource.RLIMIT_AS, (inherited.vms + CAP,) * 2)
    clock, silence, standstill, best = time.process_time, 0.0, 0.0, None

    def listen():
        nonlocal silence, standstill, heard, risen, best
        now, share = clock(), recording.progress()
        silence, standstill, heard = max(silence, now - heard), max(standstill, now - risen), now
        if share and share != best:
            best, risen = share, now
        if now - started > seconds and not recording.ending:
            raise Cut

    recording = Recording(trial.experiment(), on_progress=listen)
    signal.setitimer(signal.ITIMER_PROF, seconds + SILENCE)
    started = heard = risen = clock()
    with suppress(Cut):
        while recording.ending is None:
            recording.advance()
            listen()
    signal.setitimer(signal.ITIMER_PROF, SILENCE)
    frame, ending = 0.0, recording.ending
    found = {"message": ending.details or say(ending.message), "remedies": ending.remedies} if ending else {}
    name = ending.name if ending else "cut"
    try:
        for index in (0, -1) if len(recording) else ():
            before = clock()
            recording.frame(index)
            frame = max(frame, clock() - before)
    except MemoryError as error:
        name, found = "failed", {"message": repr(error)}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024 - inherited.rss // 2**20
    return Outcome(name, heard - started, silence, standstill, frame, best, peak, **found)
