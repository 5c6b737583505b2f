"""Peak memory and time of a film, beside those of one a tenth as long. Each is made in a process of its own."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

SHORT, LONG = 3, 30  # steps of `pso`
PEAK = (
    "import resource, sys, mllab.cli; assert not mllab.cli.main(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)"
)


def film(suffix, steps):
    with TemporaryDirectory() as folder:
        out, start = Path(folder) / f"film.{suffix}", time.perf_counter()
        command = [sys.executable, "-c", PEAK, "export", "pso", "--steps", f"1:{steps}", "--out", out]
        peak = float(subprocess.run(command, capture_output=True, check=True).stdout)
        return peak, time.perf_counter() - start, out.stat().st_size / 2**20


def measure():
    rows = []
    for suffix in ("gif", "mp4"):
        (base, quick, _), (peak, slow, size) = film(suffix, SHORT), film(suffix, LONG)
        memory = {"short_peak_mb": base, "long_peak_mb": peak, "memory_ratio": peak / base}
        rows.append({"format": suffix, **memory, "time_ratio": slow / quick, "long_s": slow, "long_file_mb": size})
    return rows
