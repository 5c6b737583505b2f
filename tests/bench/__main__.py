"""`python -m tests.bench [NAME] [--json]`. Each figure stands beside a baseline measured in the same run."""

import json
import os
from argparse import ArgumentParser
from importlib import import_module

BENCHMARKS = (
    *(
        "start",
        "frames",
        "keys",
        "each",
        "commands",
        "sweeps",
        "panes",
        "reading",
        "dragging",
        "lessons",
        "clustering",
        "scaling",
    ),
    *("unsupervised", "networks", "measures", "ants", "transport", "evolution", "films", "assignments", "limits"),
    "defaults",
)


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
        if options.json:
            print(json.dumps(rows))
            continue
        print(f"\n{name}")
        for cells in (rows[0].keys(), *(row.values() for row in rows)):
            print("".join(f"{cell:>22.3f}" if isinstance(cell, float) else f"{cell!s:>22}" for cell in cells))


if __name__ == "__main__":
    main()
