"""A lecture: experiments, comparisons and slides in order, with titles and notes. docs/files.md has its format."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

import msgspec

from mllab.disk import writing
from mllab.documents import saved
from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST, Saved
from mllab.text import InputError, Words, say, tr

FORMAT, VERSION = "mllab-lecture", 2
MOST_ITEMS, LONGEST_SLIDE, LARGEST_PICTURE = 500, 4000, 20 * 2**20  # items, characters and bytes


class Slide(msgspec.Struct, frozen=True, omit_defaults=True):
    """With neither text nor picture, it is the item's title alone."""

    text: Annotated[str, msgspec.Meta(max_length=LONGEST_SLIDE)] = ""  # formulas stand between dollar signs
    picture: Annotated[bytes, msgspec.Meta(max_length=LARGEST_PICTURE)] = b""  # PNG or JPEG


@dataclass(frozen=True)
class Item:
    title: Words
    notes: Words
    work: Saved | None = None
    slide: Slide | None = None  # in place of work
    changed: Experiment | None = None  # as the lecturer left it, if that is not as it was put in
    steps: str = ""  # that an export of the lecture shows, as typed
    # An item that cannot be opened says why, and is written back as it was found.
    problem: Words = ""
    raw: bytes = b""
    key: object = field(default_factory=object, compare=False)  # it stays through edits and moves

    @property
    def whole(self) -> bool:
        return self.work is not None or self.slide is not None

    @property
    def view(self) -> Saved | None:
        """Its work, with the changes."""
        return replace(self.work, experiment=self.changed) if self.work and self.changed else self.work

    def chosen_steps(self, count: int) -> list[int]:
        """From 0, for a run of so many. Unless others are chosen: its own, and the last; or from the first, three."""
        own = min(self.work.step if self.work else 0, count - 1)
        spans = step_spans(self.steps)
        chosen = {step for a, b in spans for step in range(min(a, count - 1), min(b, count - 1) + 1)}
        return sorted(chosen or {own, own or count // 2, count - 1})


def step_spans(text: str) -> list[tuple[int, int]]:
    """The first and last step, from 0, of each part of a text such as "1, 4-6, last"."""

    def step(word: str) -> int:
        return LAST if word in ("last", "最后") else int(word) - 1

    text = re.sub(r"\s*[-–:~]\s*", "-", unicodedata.normalize("NFKC", text).lower())
    parts = [part.split("-") for part in re.split(r"[\s,;、]+", text) if part]
    ends = [(part[0], part[-1]) for part in parts]
    readable = all(len(part) < 3 and re.fullmatch(r"[1-9]\d{0,8}|last|最后", word) for part in parts for word in part)
    if not readable or any(step(a) > step(b) for a, b in ends):
        raise InputError(tr("Write the steps as in: 1, 4-6, last."))
    return [(step(a), step(b)) for a, b in ends]


@dataclass(frozen=True)
class Lecture:
    name: Words
    items: tuple[Item, ...] = ()

    @property
    def experiments(self) -> list[Experiment]:
        found = (each for item in self.items for each in (item.work and item.work.experiment, item.changed))
        return [experiment for experiment in found if experiment]

    @property
    def cells(self) -> int:
        """How long it takes to write, with a picture counted as the cells that take as long."""
        pictures = sum(len(item.slide.picture) // 100 for item in self.items if item.slide)
        return pictures + sum(experiment.data.cells for experiment in self.experiments)

    def spliced(self, start: int, stop: int, *items: Item) -> "Lecture":
        changed = (*self.items[:start], *items, *self.items[stop:])
        if len(changed) > MOST_ITEMS:
            raise InputError(tr("A lecture holds at most {most} items.", most=MOST_ITEMS))
        return replace(self, items=changed)

    def in_language(self, language: str) -> "Lecture":
        items = (replace(item, title=say(item.title, language), notes=say(item.notes, language)) for item in self.items)
        return Lecture(say(self.name, language), tuple(items))


class _Named(msgspec.Struct):
    title: str = ""
    notes: str = ""


class _Item(_Named):
    experiment: msgspec.Raw = msgspec.Raw(b"{}")
    slide: Slide | None = None
    changed: msgspec.Raw = msgspec.Raw(b"")
    steps: Annotated[str, msgspec.Meta(max_length=200)] = ""


class _File(msgspec.Struct):
    items: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MOST_ITEMS)]
    title: str = ""


def store(path: Path, work: Saved | Lecture) -> None:
    with writing(path) as file:
        file.writelines(saved.lines(work) if isinstance(work, Saved) else _lines(work))


def _lines(lecture: Lecture) -> Iterator[bytes]:
    def text(words: Words) -> bytes:
        return msgspec.json.encode(say(words))

    head = b'{\n  "format": %s,\n  "version": %d,\n  "title": %s,\n  "items": ['
    yield head % (text(FORMAT), VERSION, text(lecture.name))
    for i, item in enumerate(lecture.items):
        yield b",\n    " if i else b"\n    "
        if not item.whole:
            yield item.raw
            continue
        yield b'{"title": %s, "notes": %s' % (text(item.title), text(item.notes))
        yield b', "steps": %s' % text(item.steps) if item.steps else b""
        yield b"" if item.slide is None else b', "slide": %s' % msgspec.json.encode(item.slide)
        for name, work in ((b"experiment", item.work), (b"changed", item.changed and Saved(item.changed))):
            if work:
                yield b', "%s": ' % name
                yield from (line.replace(b"\n", b"\n    ") for line in saved.lines(work))
        yield b"}"
    yield b"\n  ]\n}\n"


def open_file(path: Path) -> Saved | Lecture:
    raw = saved.read(path)
    with saved.damage_named(path.name):
        if saved.format_of(raw, path.name, {saved.FORMAT: saved.VERSION, FORMAT: VERSION}) != FORMAT:
            return saved.decode(raw, path.name)
        file = msgspec.json.decode(raw, type=_File)
    return Lecture(
        file.title or path.stem, tuple(_item(bytes(item), f"{path.name} #{i}") for i, item in enumerate(file.items, 1))
    )


def _item(raw: bytes, name: str) -> Item:
    named = _Named(name)
    try:
        with saved.damage_named(name):
            named = msgspec.json.decode(raw, type=_Named)
            found = msgspec.json.decode(raw, type=_Item)
        if found.slide is not None:
            return Item(named.title, named.notes, slide=found.slide)
        changed = saved.decode(bytes(found.changed), name).experiment if len(found.changed) else None
        work = saved.decode(bytes(found.experiment), name)
        return Item(named.title, named.notes, work, changed=changed, steps=found.steps)
    except InputError as error:
        return Item(named.title, named.notes, problem=error.message, raw=raw)


def open_item(path: Path, number: int) -> Saved:
    """From 1. An experiment is its own only item."""
    found = open_file(path)
    items = (Item("", "", found),) if isinstance(found, Saved) else found.items
    if not 1 <= number <= len(items):
        raise InputError(
            tr("There is no item {number}: “{name}” has {count}.", number=number, name=path.name, count=len(items))
        )
    if (work := items[number - 1].view) is None:
        raise InputError(items[number - 1].problem or tr("Item {number} is a slide, and has no run.", number=number))
    return work
