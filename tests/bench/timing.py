import statistics
import time


def median_ms(job, repeats):
    """`job` is given the number of the repeat."""
    times = []
    for i in range(repeats):
        start = time.perf_counter()
        job(i)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)
