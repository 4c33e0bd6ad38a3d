"""Run a process, and take its time and memory."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_EVERY = 0.005  # seconds
_SAMPLES_A_SEARCH = 40  # Looking for new workers costs far more than a sample.


@dataclass(frozen=True)
class Run:
    seconds: float
    memory: int  # the most bytes that it and its workers held together
    code: int
    output: str  # the end of what it printed


def run(command: Sequence[object], folder: Path) -> Run:
    with tempfile.TemporaryFile() as output:
        samples, ended = [0], threading.Event()
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], cwd=folder, stdout=output, stderr=output)
        sampler = threading.Thread(target=_sample, args=(process.pid, samples, ended))
        sampler.start()
        code = process.wait()
        seconds = time.perf_counter() - start
        ended.set()
        sampler.join()
        output.seek(max(output.tell() - 1000, 0))
        return Run(seconds, max(samples), code, output.read().decode(errors="replace"))


def _sample(pid: int, samples: list[int], ended: threading.Event) -> None:
    family: list[psutil.Process] = []
    while not ended.wait(_SAMPLE_EVERY):
        try:
            if not family or len(samples) % _SAMPLES_A_SEARCH == 0:
                family = [psutil.Process(pid)]
                with suppress(psutil.Error):
                    family += family[0].children(recursive=True)
            samples.append(sum(member.memory_info().rss for member in family))
        except psutil.Error:
            family = []
