"""Gather clips from users' files. One that can't be used becomes a report, and the rest go on."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from racekit_common import RacekitError, did_you_mean, file_errors, file_stem, listed, matching_files, note_input
from retarget import ClipReport, RetargetRig, SourceClip, clip_rig, is_same_rig, with_duration
from rig import Body, Clip, Model, Take
from rig.arrays import length
from rig.formats import READ_SUFFIXES, read_model
from rig.humanoid import Humanoid, recognise

if TYPE_CHECKING:
    from racekit.inputs.model import SourceModel

PACKAGE_SUFFIX = ".tpac"
_COMES_APART = 0.2  # of a rig's size
# What programs call a take that nobody named. The file's name says more.
_UNNAMED = re.compile(
    r"(mixamo\.com|(unreal |default )?take|(armature)?action|anim(ation)?|scene|(base ?)?layer|motion)[ ._]?\d*",
    re.IGNORECASE,
)


@dataclass
class Library:
    bones: Mapping[str, str] = field(default_factory=dict)  # overrides the map of every rig that is read
    only: Sequence[str] = ()  # patterns for the names of the clips to take
    motions: list[SourceClip] = field(default_factory=list)
    failures: list[ClipReport] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    _maps: list[tuple[Body, Humanoid]] = field(default_factory=list)
    _rigs: list[RetargetRig] = field(default_factory=list)

    def add_files(self, paths: Iterable[Path]) -> None:
        for path in paths:
            try:
                self._add_file(path)
            except RacekitError as error:
                self.failures.append(ClipReport(path.stem, path, error=str(error)))

    def add_source(self, source: "SourceModel") -> None:
        """The clips of a recipe's own model."""
        if clips := self._load(source.model.takes, None):
            self._keep(clips, clip_rig(source.model.body, clips, lambda _: source.humanoid), None)

    def find(self, name: str, setting: str) -> SourceClip | None:
        """The clip that a setting names, or None if it is one that failed."""
        names = [motion.clip.name for motion in self.motions]
        for key in (str, str.casefold):
            if found := next((motion for motion in self.motions if key(motion.clip.name) == key(name)), None):
                return found
        if any(failure.name.casefold() == name.casefold() for failure in self.failures):
            return None
        raise RacekitError(
            f'{setting} names "{name}", and there is no such clip.',
            did_you_mean(name, names) + (f"The clips are: {listed(names, 12)}." if names else "No clips were found."),
        )

    def matching(self, pattern: str, setting: str) -> list[SourceClip]:
        """The clips of a name or a pattern. It is an error if there are none."""
        found = [motion for motion in self.motions if _matches(motion.clip.name, pattern)]
        if not found and not any(_matches(failure.name, pattern) for failure in self.failures):
            self.find(pattern, setting)
        return found

    def _add_file(self, path: Path) -> None:
        if path.suffix.lower() == PACKAGE_SUFFIX:
            from racekit.inputs.rigs import package_takes

            note_input(path)
            for rig, own in package_takes(path):
                if clips := self._load(own, path):
                    self._keep(clips, rig, path)
            return
        model = read_model(path)
        takes = model.takes
        if not takes:
            raise RacekitError(f"{path} has no animation keys.", "Export it again with its animation baked.")
        if len(takes) == 1 and _UNNAMED.fullmatch(takes[0].name):
            takes = (replace(takes[0], name=path.stem),)
        if clips := self._load(takes, path):
            self._keep(clips, self._rig(model, path, clips), path)

    def _rig(self, model: Model, path: Path, clips: Sequence[Clip]) -> RetargetRig:
        """A rig is mapped once, however many files hold it."""

        def find(body: Body) -> Humanoid:
            for known, humanoid in self._maps:
                if is_same_rig(known.skeleton, body.skeleton):
                    return humanoid
            self._maps.append((body, recognise(replace(model, body=body), path, self.bones)))
            return self._maps[-1][1]

        for known in self._rigs:
            if is_same_rig(known.skeleton, model.body.skeleton):
                return known
        rig = clip_rig(model.body, clips, find)
        if rig.skeleton is model.body.skeleton:  # one that its clips had to correct serves only those
            self._rigs.append(rig)
        return rig

    def _load(self, takes: Iterable[Take], path: Path | None) -> list[Clip]:
        clips = []
        for take in takes:
            if self.only and not any(_matches(take.name, pattern) for pattern in self.only):
                self.passed_over.append(take.name)
                continue
            try:
                clips.append(_checked(replace(take.load(), name=take.name)))
            except RacekitError as error:
                self.failures.append(ClipReport(take.name, path, error=str(error)))
        return clips

    def _keep(self, clips: Sequence[Clip], rig: RetargetRig, path: Path | None) -> None:
        """Names that would share a file on Windows count as the same."""
        taken = {file_stem(motion.clip.name).casefold() for motion in self.motions}
        own = {clip.name for clip in clips}
        for clip in clips:
            name, number = clip.name, 1
            while file_stem(name).casefold() in taken:
                number += 1
                name = f"{clip.name.encode()[:80].decode(errors='ignore')}_{number}"
            taken.add(file_stem(name).casefold())
            notes = list(_loss_notes(clip, rig))
            numbered = re.fullmatch(r"(.+)\.\d{3}", clip.name)  # by the file's reader, or by Blender
            if name != clip.name or (numbered and numbered[1] in own):
                twin = numbered[1] if numbered and name == clip.name else clip.name
                notes.append(f'Two clips are named "{twin}", so this one is "{name}". Rename one to choose its name.')
            self.motions.append(SourceClip(replace(clip, name=name), rig, path, tuple(notes)))


@file_errors()
def clip_files(named: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each is a file, a folder of clip files or a pattern. What matches nothing stays, and fails when it is read."""
    suffixes = (*READ_SUFFIXES, PACKAGE_SUFFIX)
    found = (file for path in map(Path, named) for file in matching_files(path, suffixes, deep=False) or [path])
    return list({file.resolve(): file for file in found}.values())


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatch(name.casefold(), pattern.casefold())


def _checked(clip: Clip) -> Clip:
    if not (np.isfinite(clip.rotations).all() and np.isfinite(clip.origins).all()):
        raise RacekitError(f'The clip "{clip.name}" has keys that are not numbers (NaN).', "Bake and export it again.")
    return with_duration(clip)


def _loss_notes(clip: Clip, rig: RetargetRig) -> Iterator[str]:
    if bones := clip.scaled_bones:
        yield f"It scales {listed(bones)}. The game can't scale bones, so that was dropped."
    skeleton, roles = rig.skeleton, [*rig.roles.values()]
    jointed = np.array([bone for bone in roles if skeleton.parents[bone] in roles], dtype=np.intp)
    moves = length(clip.origins[:, jointed] - skeleton.origins[jointed]).max(axis=0)
    if pulled := [skeleton.names[bone] for bone in jointed[moves > _COMES_APART * rig.size]]:
        yield f"It pulls {listed(pulled)} out of joint. Bones keep their lengths, so look at what is left of it."
