"""Time every command and its API call: python -m benchmarks [NAME...]"""

import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import click

from benchmarks import features
from benchmarks.inputs import Inputs, NoRealDataError
from benchmarks.jobs import Case, Job, cases
from benchmarks.measuring import Run, run
from racekit import RacekitError
from tests.support.real_data import BLENDER_PYTHON, DATA

_ENOUGH = 4.0  # seconds; a job is not repeated once its runs have taken this long

# The call's time leaves out Python's start and the import of its function. What the call itself imports counts.
_CALL = """
import pickle, time, racekit
name, arguments, options = pickle.load(open("call.pickle", "rb"))
function, start = getattr(racekit, name), time.perf_counter()
function(*arguments, **options)
print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class Bench:
    work: Path
    repeats: int
    blender_python: Path | None
    blender_scripts: Path

    def row(self, case: Case) -> list[str]:
        job = case.job(self._emptied())
        ways: dict[str, Callable[[Job], Run]] = {"command": self._command}
        if job.function:
            ways["call"] = self._call
        if job.blender and self.blender_python and self.blender_scripts.is_dir():
            ways["blender"] = self._blender
        runs: dict[str, list[Run]] = {way: [] for way in ways}
        for _ in range(self.repeats):  # In turns, so that a busy spell slows them all.
            for way, measure in ways.items():
                if sum(each.seconds for each in runs[way]) < _ENOUGH:
                    runs[way].append(measure(case.job(self._emptied())))
        seconds = {way: min(each.seconds for each in found) for way, found in runs.items()}
        memory = {way: f"{max(each.memory for each in found) / 1e6:,.0f}" for way, found in runs.items()}
        cells = [_time(seconds["command"]), _time(seconds["call"]) if job.function else "", memory["command"]]
        if "blender" in ways:
            cells += [_time(seconds["blender"]), memory["blender"], f"{seconds['blender'] / seconds['command']:.1f}x"]
        return cells

    def _emptied(self) -> Path:
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir()
        return self.work

    def _run(self, words: list[object], codes: tuple[int, ...] = (0,)) -> Run:
        result = run(words, self.work)
        if result.code not in codes:
            raise click.ClickException(f"exit code {result.code}:\n{result.output}")
        return result

    def _command(self, job: Job) -> Run:
        return self._run([sys.executable, "-m", "racekit", *job.words], job.codes)

    def _call(self, job: Job) -> Run:
        (self.work / "call.pickle").write_bytes(pickle.dumps((job.function, job.arguments, job.options)))
        result = self._run([sys.executable, "-c", _CALL])
        return replace(result, seconds=float(result.output.split()[-1]))

    def _blender(self, job: Job) -> Run:
        return self._run([self.blender_python, self.blender_scripts / str(job.blender[0]), *job.blender[1:]])


def _time(seconds: float) -> str:
    return f"{seconds:.2f}" if seconds < 10 else f"{seconds:.1f}"


def _print_table(heads: list[str], rows: list[list[str]]) -> None:
    if rows:
        print("", f"| {' | '.join(heads)} |", "|---|---|" + "--:|" * (len(heads) - 2), sep="\n")
        for _, group in groupby(rows, lambda row: row[0]):
            for number, (command, *cells) in enumerate(group):
                print(f"| {'' if number else f'`{command}`'} | {' | '.join(cells)} |")


@click.command()
@click.argument("names", nargs=-1)
@click.option("--repeats", default=5, show_default=True, help="The most runs of a job. The best time counts.")
@click.option("--inputs", type=Path, help="Keep the made inputs here, for the next run. Default: a temporary folder.")
@click.option("--blender-python", type=Path, default=BLENDER_PYTHON, help="Default: RACEKIT_BLENDER_PYTHON.")
@click.option("--blender-scripts", type=Path, default=DATA.parent / "blender", help="Default: beside the real data.")
def main(
    names: tuple[str, ...], repeats: int, inputs: Path | None, blender_python: Path | None, blender_scripts: Path
) -> None:
    """Time the jobs whose command and input hold every word of one of NAMES, such as audit or "new 4K"; or all."""
    os.environ["RACEKIT_NO_GAME_SEARCH"] = "1"
    os.environ.pop("BANNERLORD_GAME_DIR", None)
    rows, failed = [], False
    with tempfile.TemporaryDirectory() as scratch:
        files = Inputs((inputs or Path(scratch) / "inputs").resolve())
        files.folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(Path(scratch) / "work", repeats, blender_python, blender_scripts.resolve())
        for case in sorted([*cases(files), *features.cases(files)], key=lambda case: case.command):
            title = f"{case.command} {case.input}"
            if names and not any(all(word in title for word in name.split()) for name in names):
                continue
            try:
                rows.append([case.command, case.input, *bench.row(case)])
                outcome = "  ".join(rows[-1][2:])
            except NoRealDataError:
                outcome = "skipped, for lack of the real data"
            except (click.ClickException, RacekitError) as error:
                outcome, failed = str(error), True
            click.echo(f"{title}: {outcome}", err=True)
    heads = ["Command", "Input", "Command, s", "API, s", "MB"]
    _print_table(heads, [row for row in rows if len(row) == len(heads)])
    _print_table([*heads, "Blender, s", "Blender, MB", "Speed-up"], [row for row in rows if len(row) > len(heads)])
    sys.exit(failed)


main()
