"""Work on all cores, and how long jobs report their progress without printing."""

import gc
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import lru_cache
from typing import Any, TypeVar

from racekit_common.errors import RacekitError

Progress = Callable[[int, int], None]
"""Called with the number of pieces done and their total."""
Job = TypeVar("Job")
Result = TypeVar("Result")

# Each worker has a core to itself, so numpy's own threads would only get in each other's way.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_OBJECTS_A_COLLECTION = 100_000  # Our work makes many objects and few cycles.


def no_progress(done: int, total: int) -> None:
    """Ignore the report."""


def collect_seldom() -> None:
    gc.set_threshold(_OBJECTS_A_COLLECTION)


@contextmanager
def as_in_a_worker() -> Iterator[None]:
    """With one thread for numpy's sums. More would add in another order, and so change the last bits of a result."""
    from threadpoolctl import threadpool_limits

    before = {name: os.environ.get(name) for name in _ONE_THREAD}
    os.environ.update(_ONE_THREAD)  # For a library that loads meanwhile, as scipy's may.
    thresholds = gc.get_threshold()
    collect_seldom()
    try:
        with threadpool_limits(1):
            yield
    finally:
        gc.set_threshold(*thresholds)
        for name, value in before.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})


def parallel_map(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    progress: Progress = no_progress,
    if_lost: Callable[[Job, RacekitError], Result] | None = None,
) -> Iterator[Result]:
    """The jobs' results, in order. Unlike multiprocessing, this needs no `__main__` guard in the user's script.

    `if_lost` gives the result of a job that takes its process down. Without it, that is an error.
    """
    progress(0, len(jobs))
    for done, result in enumerate(map(work, jobs) if len(jobs) < 2 else _on_all_cores(work, jobs, if_lost), 1):
        progress(done, len(jobs))
        yield result


def _on_all_cores(
    work: Callable[[Job], Result], jobs: Sequence[Job], if_lost: Callable[[Job, RacekitError], Result] | None
) -> Iterator[Result]:
    from concurrent.futures import BrokenExecutor

    import loky

    cores, done, alone = loky.cpu_count(), 0, False
    if cores == 1:
        yield from map(work, jobs)
        return
    while done < len(jobs):
        try:
            for result in _in_workers(work, jobs[done : done + 1] if alone else jobs[done:], cores):
                done += 1
                yield result
        except BrokenExecutor as death:
            if not alone:  # One death ends the whole pool, so the next job runs alone to see whether it is the cause.
                alone = True
                continue
            error = RacekitError(
                "A worker process died, most likely for lack of memory.", "Close other programs, and try again."
            )
            if if_lost is None:
                raise error from death
            yield if_lost(jobs[done], error)
            done += 1
        alone = False


def _in_workers(work: Callable[[Job], Result], jobs: Sequence[Job], cores: int) -> Iterator[Result]:
    import loky
    from loky.backend.reduction import dumps

    packed = bytes(dumps(work))
    count = min(cores, len(jobs))
    # A job may start workers of its own. They get its share of the cores, or 16 cores would make 256 processes.
    env = _ONE_THREAD | {"LOKY_MAX_CPU_COUNT": str(max(cores // count, 2))}
    warnings.filterwarnings("ignore", "A worker was restarted", module="loky")  # One that grew large. No job is lost.
    pool = loky.ProcessPoolExecutor(count, initializer=_serve, initargs=(os.getpid(),), env=env)
    try:
        futures = [pool.submit(_do, packed, job) for job in jobs][::-1]  # loky's own map prints a traceback on Ctrl+C.
        while futures:
            yield futures.pop().result()
    finally:
        pool.shutdown(kill_workers=True)


def _do(packed: bytes, job: Any) -> Any:
    return _unpacked(packed)(job)


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Any:
    """A worker unpacks its work once, so what that works out on first use serves all of its jobs."""
    import pickle

    return pickle.loads(packed)


def _serve(parent: int) -> None:
    """A worker leaves Ctrl+C to its parent, and does not outlive it."""

    def follow() -> None:
        import psutil

        try:
            psutil.Process(parent).wait()
        finally:
            os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def in_threads(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """For work that is mostly numpy's, which leaves other cores free. What it reads counts as the caller's input."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [future.result() for future in [pool.submit(copy_context().run, work, job) for job in jobs]]


@contextmanager
def in_background(work: Callable[[Progress], Result], progress: Progress) -> Iterator[Callable[[], Result]]:
    """For work that mostly waits for workers. The block gets a function that waits for the result.

    Its progress shows only during that wait. If the block fails, it stops at its next report.
    """
    from concurrent.futures import CancelledError, ThreadPoolExecutor

    awaited, unwanted = threading.Event(), threading.Event()

    def report(done: int, total: int) -> None:
        if unwanted.is_set():
            raise CancelledError
        if awaited.is_set():
            progress(done, total)

    def result() -> Result:
        awaited.set()
        return future.result()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(copy_context().run, work, report)
        try:
            yield result
        finally:
            unwanted.set()
