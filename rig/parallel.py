"""Work on all cores."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from rig.progress import Progress, no_progress

Job = TypeVar("Job")
Result = TypeVar("Result")

# Each worker has a core to itself, so numpy's own threads would only get in each other's way.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def parallel_map(
    work: Callable[[Job], Result], jobs: Sequence[Job], progress: Progress = no_progress
) -> Iterator[Result]:
    """The jobs' results, in order. Unlike multiprocessing, this needs no `__main__` guard in the user's script."""
    progress(0, len(jobs))
    for done, result in enumerate(map(work, jobs) if len(jobs) < 2 else _in_workers(work, jobs), 1):
        progress(done, len(jobs))
        yield result


def _in_workers(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    import loky

    workers = min(loky.cpu_count(), len(jobs))
    if workers == 1:
        yield from map(work, jobs)
        return
    pool = loky.ProcessPoolExecutor(workers, env=_ONE_THREAD)
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(kill_workers=True)
