import os
import pickle
import subprocess
import sys
import threading

import psutil
import pytest

from racekit_common.errors import RacekitError
from racekit_common.workers import in_background, no_progress, parallel_map
from tpactool.errors import DamagedError


def test_a_job_that_kills_its_worker_is_the_only_one_lost(monkeypatch):
    def work(job):
        return os._exit(1) if job == 1 else job

    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    assert list(parallel_map(work, [0, 1, 2], if_lost=lambda job, error: -job)) == [0, -1, 2]
    with pytest.raises(RacekitError, match="died"):
        list(parallel_map(work, [1, 2]))


def test_workers_need_no_main_guard_and_end_with_a_killed_parent(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import loky, os, time; from racekit_common.workers import parallel_map\n"
        "loky.cpu_count = lambda: 2\n"
        "for pid in parallel_map(lambda seconds: time.sleep(seconds) or os.getpid(), [0, 60]): print(pid, flush=True)"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert psutil.Process(int(parent.stdout.readline())).ppid() == parent.pid
        parent.kill()
        parent.wait()
        assert parent.communicate(timeout=30)[0] == b""  # The pipe closes when the last worker has ended.


def test_an_error_of_any_kind_comes_back_whole_from_a_worker():
    error = DamagedError("a.tpac", 12, "it ends early")
    back = pickle.loads(pickle.dumps(error))
    assert (type(back), str(back)) == (DamagedError, str(error))


def test_background_work_reports_only_when_awaited_and_stops_when_the_block_fails():
    started, go, seen = threading.Event(), threading.Event(), []

    def work(progress):
        progress(1, 2)
        started.set()
        while not seen:
            progress(2, 2)
        return "done"

    with in_background(work, lambda *report: seen.append(report)) as result:
        started.wait()
        assert (seen[:], result(), seen) == ([], "done", [(2, 2)])

    def endless(progress):
        while not go.wait(0.001):
            progress(0, 1)

    with pytest.raises(KeyboardInterrupt), in_background(endless, no_progress):
        raise KeyboardInterrupt
    with pytest.raises(ZeroDivisionError), in_background(lambda _: 1 / 0, no_progress) as result:
        result()
