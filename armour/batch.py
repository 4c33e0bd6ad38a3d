"""Refit many pieces on all cores. One that fails does not stop the rest."""

import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import get_args

from armour.pieces import FEMALE_VARIANTS, VARIANTS, Piece, RefittedPiece, Refitter, refit_rigid
from armour.wearer import Wearer
from race_xml import BodyKind, mesh_prefix
from racekit_common import Failure, Progress, RacekitError, cached_each, parallel_map, write_file

_WORTH_WORKERS = 24  # pieces: fewer are done before the workers have started and prepared the body
_NAME_LENGTH = 48  # with the longest suffix, 63
_RACE_MESHES = ("body", "hidden", "head", "hands", "feet", "shoulders", "upperbody")

Job = tuple[Piece, str]


@dataclass(frozen=True)
class _Watcher:
    progress: Progress
    cache_key = None  # A result does not depend on who watches.


def refit_pieces(
    pieces: Sequence[Piece], wearer: Wearer, progress: Progress
) -> tuple[list[RefittedPiece], list[Failure]]:
    jobs = list(zip(pieces, new_names(pieces, wearer.id, wearer.taken), strict=True))
    rigid = [job for job in jobs if job[0].blobber_slot]
    skinned = [job for job in jobs if job not in rigid]
    results = [*_skinned(skinned, wearer, progress), *(_attempt(wearer, job) for job in rigid)]
    done = [r for r in results if isinstance(r, RefittedPiece)]
    return done, [r for r in results if isinstance(r, Failure)]


def new_names(pieces: Sequence[Piece], race: str, others: Iterable[str] = ()) -> Iterator[str]:
    """In every variant, each differs from the others and from the race's own meshes, which begin the same way."""
    taken = {f"{mesh_prefix(race, kind)}_{part}" for kind in get_args(BodyKind) for part in _RACE_MESHES}
    taken.update(others)
    for piece in pieces:
        stem = f"{race.lower()}_{re.sub('[^a-z0-9]+', '_', piece.name.lower()).strip('_') or 'armour'}"[
            : _NAME_LENGTH - 4
        ]
        names = (f"{stem}_{k}" if k > 1 else stem for k in count(1))
        name = next(name for name in names if taken.isdisjoint(name + variant for variant in VARIANTS))
        taken.update(name + variant for variant in VARIANTS)
        yield name


def _skinned(jobs: Sequence[Job], wearer: Wearer, progress: Progress) -> Iterator[RefittedPiece | Failure]:
    if not jobs:
        return
    has_woman = "woman" in wearer.bodies
    needs_her = has_woman or any(piece.variants.keys() & set(FEMALE_VARIANTS) for piece, _ in jobs)
    refitter = Refitter(
        wearer.module, wearer.target("man"), wearer.target("woman") if needs_her else None, has_woman, wearer.own_bones
    )
    for (piece, _), result in zip(jobs, cached_each(_refitted, jobs, refitter, _Watcher(progress)), strict=True):
        yield replace(result, piece=piece) if isinstance(result, RefittedPiece) else result


def _refitted(jobs: Sequence[Job], refitter: Refitter, watcher: _Watcher) -> Iterator[RefittedPiece | Failure]:
    """A body is prepared when the first piece needs it, so not at all when every piece is cached."""
    if len(jobs) < _WORTH_WORKERS:
        for done, job in enumerate(jobs):
            watcher.progress(done, len(jobs))
            yield _without_source(refitter, job)
        return
    # The refitter goes to each worker once, and there keeps what it works out about the body.
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "refitter"
        write_file(file, pickle.dumps(refitter))
        yield from parallel_map(partial(_in_worker, file), jobs, watcher.progress)


@lru_cache(1)
def _refitter_in(file: Path) -> Refitter:
    refitter: Refitter = pickle.loads(file.read_bytes())
    return refitter


def _in_worker(file: Path, job: Job) -> RefittedPiece | Failure:
    return _without_source(_refitter_in(file), job)


def _without_source(refitter: Refitter, job: Job) -> RefittedPiece | Failure:
    """The caller has the old meshes, so they need not be sent back or cached."""
    result = _attempt(refitter, job)
    return replace(result, piece=replace(job[0], variants={})) if isinstance(result, RefittedPiece) else result


def _attempt(maker: Refitter | Wearer, job: Job) -> RefittedPiece | Failure:
    piece, name = job
    try:
        if isinstance(maker, Refitter):
            return maker.refit(piece, name)
        return refit_rigid(piece, name, maker)
    except RacekitError as error:
        return Failure.of(f"{piece.source} ({piece.name})" if piece.file else piece.source, error)
