"""How long a process has had to answer. Time in which the machine kept it waiting does not count."""

import time
from contextlib import suppress

import psutil

TICK = 0.08  # seconds; the system's count of CPU time is too coarse to be asked more often
LONGEST_GAP = 0.5  # seconds; after a longer one between two readings, it was the reader that was held up
LEAST_SHARE = 0.05  # of the time always counts, so that no wait is endless
WILLING = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class FairClock:
    """It counts a busy process's CPU time, and the wall clock's time while the process is idle or stopped."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._seconds, self._wall, self._cpu = 0.0, time.monotonic(), 0.0

    def read(self) -> float:
        wall, cpu, willing = time.monotonic(), self._cpu, False
        if wall - self._wall < TICK:
            return self._seconds
        with suppress(psutil.Error):  # it has died
            process = psutil.Process(self._pid)
            cpu, willing = sum(process.cpu_times()[:2]), process.status() in WILLING
        gap = min(wall - self._wall, LONGEST_GAP)
        self._seconds += min(max(cpu - self._cpu, LEAST_SHARE * gap), gap) if willing else gap
        self._wall, self._cpu = wall, cpu
        return self._seconds
