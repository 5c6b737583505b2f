"""Finds the presets that are a textbook's examples."""

import re

from mllab import catalogue
from mllab.catalogue import Entry
from mllab.data.textbooks import BOOKS, Book
from mllab.lessonkit.about import Preset, load_about
from mllab.text import LANGUAGES, Text, say

ANY_BOOK = "textbook textbooks book books 教材 课本"


def _in_every_language(text: Text) -> str:
    return " ".join(say(text, language) for language in LANGUAGES).casefold()


def _names(word: str, book: Book) -> bool:
    """A short word must be whole, or Han would be found in Li Hang."""
    names = re.findall(r"\w+", f"{_in_every_language(book.credit)} {book.also} {ANY_BOOK}")
    if not word.isascii():
        return len(word) > 1 and any(word in name for name in names)
    return any(name.startswith(word) if len(word) > 3 else name == word for name in names)


def book_examples(query: str) -> list[tuple[Entry, Preset]]:
    """Some word must name the book, and the others the lesson or the example."""
    words = re.findall(r"\w[\w.]*", query.casefold().replace("-", ""))
    others = {book: [word for word in words if not _names(word, book)] for book in BOOKS}
    books = [book for book in BOOKS if len(others[book]) < len(words)]
    return [
        (entry, preset)
        for book in books
        for entry in catalogue.ENTRIES
        for preset in load_about(entry).presets
        if preset.book is book
        and all(word in _in_every_language(preset.title) or entry in catalogue.search(word) for word in others[book])
    ]


def begins_a_lesson(query: str) -> bool:
    """Then Enter opens that lesson: "li" may be on its way to linear regression, but "tan" is not to distances."""
    typed = query.strip().casefold()
    titles = (say(entry.title, language) for entry in catalogue.ENTRIES for language in LANGUAGES)
    return any(title.casefold().startswith(typed) for title in titles)
