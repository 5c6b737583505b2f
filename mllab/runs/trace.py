"""A step as plain data, for `mllab run --trace`."""

from typing import Any

from mllab.runs.recorder import Recording
from mllab.scene.frame import Table
from mllab.text import say


def traced(recording: Recording, index: int, language: str) -> dict[str, Any]:
    told = recording.explain(index)
    return {
        "phase": str(recording.states[index].phase),
        "caption": say(told.caption, language),
        "round": recording.round(index),
        "formula": [*told.symbols, *told.filled],
        "work": [{"expression": expression, "shown": shown} for expression, shown in told.work],
        "table": told.table and _table(told.table, language),
    }


def _table(table: Table, language: str) -> dict[str, Any]:
    """The winner is a row's number, from 0."""
    return {
        "columns": [say(cell, language) for cell in table.header],
        "rows": [[say(cell, language) for cell in row.cells] for row in table.rows],
        "winner": next((i for i, row in enumerate(table.rows) if row.chosen), None),
    }
