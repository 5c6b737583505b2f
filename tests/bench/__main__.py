"""`python -m tests.bench [NAME] [--json]`. Each figure stands beside a baseline measured in the same run."""

import json
import os
from argparse import ArgumentParser
from importlib import import_module

BENCHMARKS = (
    *("start", "each", "frames", "keys", "panes", "dragging", "commands"),
    *("lessons", "clustering", "unsupervised", "measures", "transport", "evolution", "ants", "networks"),
    *("reading", "sweeps", "assignments", "films", "scaling", "limits", "defaults"),
)


def table(rows):
    """Rows that share their keys, as text in columns."""
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    cells = [[f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line] for line in lines]
    widths = [max(map(len, column)) for column in zip(*cells, strict=False)]
    return "\n".join("  ".join(map(str.rjust, line, widths)) for line in cells)


def main():
    parser = ArgumentParser()
    parser.add_argument("name", nargs="?", choices=BENCHMARKS)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for name in [options.name] if options.name else BENCHMARKS:
        rows = import_module(f"tests.bench.{name}").measure()
        print(json.dumps(rows) if options.json else f"\n{name}\n{table(rows)}")


if __name__ == "__main__":
    main()
