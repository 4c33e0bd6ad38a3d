"""Refit many pieces on all cores. One that fails does not stop the rest."""

import pickle
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path

from racekit.errors import Failure
from racekit.wardrobe.pieces import CUTS, FEMALE_CUTS, Piece
from racekit.wardrobe.rigid import tailor_rigid
from racekit.wardrobe.tailor import Tailor, Tailored
from racekit.wardrobe.wearer import Wearer
from rig.errors import RacekitError
from rig.files import write_file
from rig.parallel import parallel_map
from rig.progress import Progress

_WORTH_WORKERS = 12  # pieces: fewer are done before the workers have started
_NAME_LENGTH = 48  # with the longest suffix, 63
_RACE_MESHES = ("body", "hidden", "head", "hands", "feet", "shoulders", "upperbody")

Job = tuple[Piece, str]


def tailor_all(pieces: Sequence[Piece], wearer: Wearer, progress: Progress) -> tuple[list[Tailored], list[Failure]]:
    jobs = list(zip(pieces, new_names(pieces, wearer.id), strict=True))
    rigid = [job for job in jobs if job[0].recipe and job[0].recipe.blobber_slot]
    skinned = [job for job in jobs if job not in rigid]
    results = [*_skinned(skinned, wearer, progress), *(_attempt(wearer, job) for job in rigid)]
    return [r for r in results if isinstance(r, Tailored)], [r for r in results if isinstance(r, Failure)]


def new_names(pieces: Sequence[Piece], race: str) -> Iterator[str]:
    """Each differs, in every cut, from the others and from the race's own meshes, whose names begin the same way."""
    taken = {f"{race}_{sex}{part}" for sex in ("", "female_") for part in _RACE_MESHES}
    for piece in pieces:
        stem = f"{race}_{re.sub('[^a-z0-9]+', '_', piece.name.lower()).strip('_') or 'armour'}"[: _NAME_LENGTH - 4]
        names = (f"{stem}_{k}" if k > 1 else stem for k in count(1))
        name = next(name for name in names if taken.isdisjoint(name + cut for cut in CUTS))
        taken.update(name + cut for cut in CUTS)
        yield name


def _skinned(jobs: Sequence[Job], wearer: Wearer, progress: Progress) -> Iterator[Tailored | Failure]:
    if not jobs:
        return
    needs_her = bool(wearer.woman) or any(piece.cuts.keys() & set(FEMALE_CUTS) for piece, _ in jobs)
    tailor = Tailor(wearer.module, wearer.form(False), wearer.form(True) if needs_her else None, bool(wearer.woman))
    if len(jobs) < _WORTH_WORKERS:
        for done, job in enumerate(jobs):
            progress(done, len(jobs))
            yield _attempt(tailor, job)
        return
    # The tailor goes to each worker once, and there keeps what it works out about the body.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "tailor"
        write_file(file, pickle.dumps(tailor))
        for (piece, _), result in zip(jobs, parallel_map(partial(_in_worker, file), jobs, progress), strict=True):
            yield replace(result, piece=piece) if isinstance(result, Tailored) else result


@lru_cache(1)
def _tailor_in(file: Path) -> Tailor:
    tailor: Tailor = pickle.loads(file.read_bytes())
    return tailor


def _in_worker(file: Path, job: Job) -> Tailored | Failure:
    result = _attempt(_tailor_in(file), job)
    return replace(result, piece=replace(job[0], cuts={})) if isinstance(result, Tailored) else result


def _attempt(maker: Tailor | Wearer, job: Job) -> Tailored | Failure:
    piece, name = job
    try:
        if isinstance(maker, Tailor):
            return maker.tailor(piece, name)
        assert piece.recipe and piece.recipe.blobber_slot
        return tailor_rigid(piece, piece.recipe.blobber_slot, name, maker)
    except RacekitError as error:
        return Failure.of(f"{piece.source} ({piece.name})" if piece.file else piece.source, error)
