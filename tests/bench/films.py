"""A film's peak memory beside that of one a tenth as long, and the time to write it beside the time to watch it."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av

SHORT, LONG = 3, 30  # steps of `pso`
PEAK = (
    "import resource, sys, mllab.cli; assert not mllab.cli.main(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)"
)


def film(suffix, steps, flags):
    """Each is made in a process of its own."""
    with TemporaryDirectory() as folder:
        out, start = Path(folder) / f"film.{suffix}", time.perf_counter()
        command = [sys.executable, "-c", PEAK, "export", "pso", "--steps", f"1:{steps}", "--out", out, *flags]
        peak = float(subprocess.run(command, capture_output=True, check=True).stdout)
        seconds = time.perf_counter() - start
        with av.open(out) as written:
            return peak, seconds, written.duration / av.time_base, out.stat().st_size / 2**20


def measure():
    rows = []
    for suffix, *flags in (("gif",), ("mp4",), ("mp4", "--speed", "1")):
        (base, quick, _, _), (peak, slow, length, size) = film(suffix, SHORT, flags), film(suffix, LONG, flags)
        memory = {"short_peak_mb": base, "long_peak_mb": peak, "memory_ratio": peak / base}
        times = {"time_ratio": slow / quick, "long_s": slow, "lasts_s": length, "write_to_watch": slow / length}
        rows.append({"format": " ".join([suffix, *flags]), **memory, **times, "long_file_mb": size})
    return rows
