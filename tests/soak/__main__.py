"""`python -m tests.soak [ACTIONS] [--seed N]` prints the window's memory as a random user works it."""

import os
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

GROWTH = 1.25  # the most that memory may grow from the second quarter of a run to the last


def main():
    parser = ArgumentParser()
    parser.add_argument("actions", type=int, nargs="?", default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    import psutil

    from tests.soak.monkey import Monkey

    with tempfile.TemporaryDirectory() as folder:
        os.environ["MLLAB_HOME"] = folder
        monkey, sizes, started = Monkey(options.seed, Path(folder)), [], time.monotonic()
        try:
            for done in range(1, options.actions + 1):
                monkey.act()
                if done % max(options.actions // 20, 1) == 0:
                    sizes.append(psutil.Process().memory_info().rss / 2**20)
                    print(f"{done:>7} actions {time.monotonic() - started:>6.0f} s {sizes[-1]:>6.0f} MB", flush=True)
        finally:
            monkey.close()
    if options.actions >= 10_000 and max(sizes[15:]) > GROWTH * max(sizes[5:10]):
        raise SystemExit("Memory keeps growing.")


if __name__ == "__main__":
    main()
