"""`mllab worksheet`."""

from argparse import Namespace

from mllab.lessonkit.about import SEED
from mllab.runs.worksheet import Worksheet, practised


def worksheet(options: Namespace) -> int:
    from mllab.export.worksheet import write_worksheet  # Qt, which the other commands do without

    lessons = tuple(options.lessons or (entry.id for entry in practised()))
    sheet = Worksheet(lessons, SEED.check(options.seed), options.problems, options.title, options.part, options.lang)
    write_worksheet(options.out, sheet)
    return 0
