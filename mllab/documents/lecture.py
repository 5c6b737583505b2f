"""A lecture: experiments and comparisons in order, with titles and notes. docs/files.md describes its format."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import msgspec

from mllab.disk import writing
from mllab.documents import saved
from mllab.documents.saved import Saved
from mllab.text import InputError, Words, say, tr

FORMAT, VERSION = "mllab-lecture", 1
MOST_ITEMS = 500


@dataclass(frozen=True)
class Item:
    title: Words
    notes: Words
    work: Saved | None
    # An item that cannot be opened says why, and is written back as it was found.
    problem: Words = ""
    raw: bytes = b""


@dataclass(frozen=True)
class Lecture:
    name: Words
    items: tuple[Item, ...] = ()

    @property
    def cells(self) -> int:
        return sum(item.work.cells for item in self.items if item.work)

    def spliced(self, start: int, stop: int, *items: Item) -> "Lecture":
        changed = (*self.items[:start], *items, *self.items[stop:])
        if len(changed) > MOST_ITEMS:
            raise InputError(tr("A lecture holds at most {most} items.", most=MOST_ITEMS))
        return replace(self, items=changed)

    def in_language(self, language: str) -> "Lecture":
        items = (replace(item, title=say(item.title, language), notes=say(item.notes, language)) for item in self.items)
        return Lecture(say(self.name, language), tuple(items))


class _Item(msgspec.Struct):
    title: str = ""
    notes: str = ""
    experiment: msgspec.Raw = msgspec.Raw(b"{}")


class _File(msgspec.Struct):
    items: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MOST_ITEMS)]
    title: str = ""


def store(path: Path, work: Saved | Lecture) -> None:
    with writing(path) as file:
        file.writelines(saved.lines(work) if isinstance(work, Saved) else _lines(work))


def _lines(lecture: Lecture) -> Iterator[bytes]:
    def text(words: Words) -> bytes:
        return msgspec.json.encode(say(words))

    yield b'{\n  "format": %s,\n  "version": %d,\n  "title": %s,\n  "items": [' % (
        text(FORMAT),
        VERSION,
        text(lecture.name),
    )
    for i, item in enumerate(lecture.items):
        yield b",\n    " if i else b"\n    "
        if item.work is None:
            yield item.raw
            continue
        yield b'{"title": %s, "notes": %s, "experiment": ' % (text(item.title), text(item.notes))
        yield from (line.replace(b"\n", b"\n    ") for line in saved.lines(item.work))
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
    found = _Item(name)
    try:
        with saved.damage_named(name):
            found = msgspec.json.decode(raw, type=_Item)
        return Item(found.title, found.notes, saved.decode(bytes(found.experiment), name))
    except InputError as error:
        return Item(found.title, found.notes, None, error.message, raw)


def open_item(path: Path, number: int) -> Saved:
    """From 1. An experiment is its own only item."""
    found = open_file(path)
    items = (Item("", "", found),) if isinstance(found, Saved) else found.items
    if not 1 <= number <= len(items):
        raise InputError(
            tr("There is no item {number}: “{name}” has {count}.", number=number, name=path.name, count=len(items))
        )
    if (work := items[number - 1].work) is None:
        raise InputError(items[number - 1].problem)
    return work
