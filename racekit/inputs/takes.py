"""A model's own clips in a form that the cache can store: a reader's takes are functions over the whole open file."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from racekit.inputs.model import SourceModel
from racekit_common import RacekitError
from rig import Clip, Take
from rig.formats import read_model


@dataclass(frozen=True, eq=False)
class _ClosedFile:
    path: Path

    @cached_property
    def takes(self) -> tuple[Take, ...]:
        return read_model(self.path, keep_shape_keys=False).takes


@dataclass(frozen=True)
class _TakeInFile:
    file: _ClosedFile
    place: int

    def __call__(self) -> Clip:
        return self.file.takes[self.place].load()


@dataclass(frozen=True)
class _SampledTake:
    clip: Clip | None
    fault: tuple[str, str] = ("", "")

    def __call__(self) -> Clip:
        if self.clip is None:
            raise RacekitError(*self.fault)
        return self.clip


def with_storable_takes(source: SourceModel, path: Path) -> SourceModel:
    """A file is read again if its clips are needed. A Blobber body's few are sampled now: it is slow to make."""
    file = _ClosedFile(path)
    takes = (
        Take(take.name, _sampled(take) if source.blobber else _TakeInFile(file, place))
        for place, take in enumerate(source.model.takes)
    )
    model = replace(source.model, takes=tuple(takes))
    return replace(source, model=model, blobber=source.blobber and replace(source.blobber, model=model))


def _sampled(take: Take) -> _SampledTake:
    try:
        return _SampledTake(take.load())
    except RacekitError as error:
        return _SampledTake(None, (error.cause, error.remedy))
