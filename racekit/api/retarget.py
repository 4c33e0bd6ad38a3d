"""Retarget clips from any humanoid onto any other."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from racekit.inputs.clips import PACKAGE_SUFFIX, Library, clip_files
from racekit_common import (
    Progress,
    RacekitError,
    backup_notes,
    did_you_mean,
    file_errors,
    file_stem,
    listed,
    no_progress,
    parallel_map,
    replace_file,
    require_replaceable,
)
from retarget import (
    ClipReport,
    RetargetRig,
    SourceClip,
    after_rest,
    clip_rig,
    game_rig,
    is_same_rig,
    measure_all,
    model_rig,
    retarget_all,
)
from rig import Body, Clip, Model
from rig.formats import READ_SUFFIXES, WRITE_SUFFIXES, encode_model, is_our_model, read_model
from rig.human import has_human_bones
from rig.humanoid import recognise
from rig.names import UNUSED

if TYPE_CHECKING:
    from race_xml import Module
    from racekit.inputs.adopted import Adopted

HUMAN_NAME = "human"
PathLike = str | os.PathLike[str]
_Written = tuple[list[Clip], Path | None]  # a file's clips as read back, and its backup
_File = tuple[Path, list[Clip]]

_TEXTURE_PIXELS = 1024
_WORTH_WORKERS = 80  # files: fewer are written before the workers have started


@dataclass(frozen=True, eq=False)
class Target:
    rig: RetargetRig
    body: Body  # what is written with the clips
    armature: str
    module: "Module | None" = None  # whose race it is, if that is somebody else's

    @property
    def is_for_the_game(self) -> bool:
        return bool(self.module) or has_human_bones(self.body.skeleton)


def read_target(
    path: Path, bones: Mapping[str, str], skeleton: str | None, race: str | None = None, game: PathLike | None = None
) -> Target:
    if str(path) in (HUMAN_NAME, "human_skeleton") and not path.exists():
        return _human()
    if path.is_dir() or path.suffix.lower() in (".toml", ".xml") or _is_installed(path, game):
        return _race(path, race, game)
    if race:
        raise RacekitError(f"--race picks a race of a module, and {path} is none.", "Name the module's folder.")
    if path.suffix.lower() == PACKAGE_SUFFIX:
        from racekit.inputs.rigs import package_rig

        rig, name = package_rig(path, skeleton)
        return Target(rig, rig.body, name.removesuffix(UNUSED) + UNUSED)
    model = read_model(path)
    if clip := _own_clip(model):
        rig = clip_rig(model.body, [clip], lambda body: recognise(replace(model, body=body), path, bones))
    else:
        rig = model_rig(model.body, recognise(model, path, bones))
    return Target(rig, model.body, path.stem + UNUSED if has_human_bones(model.body.skeleton) else "Armature")


def _human() -> Target:
    rig = game_rig()
    return Target(rig, rig.body, "human_skeleton" + UNUSED)


def _is_installed(path: Path, game: PathLike | None) -> bool:
    if path.exists():
        return False
    from racekit.api._named_race import names_module

    return names_module(path, game)


def _race(path: Path, race: str | None, game: PathLike | None) -> Target:
    """Its skeleton as a build writes it, or as its module has it."""
    from racekit.api._named_race import named_race
    from racekit.steps.body import written_body

    recipe, adopted, _ = named_race(path, race, game)
    if adopted:
        return _adopted(adopted)
    assert recipe
    if recipe.body is None or recipe.body.skeleton == "human":
        return _human()
    body = written_body(recipe.body, recipe.scale).reframed.body
    return Target(game_rig(body), body, f"{recipe.id}_skeleton{UNUSED}")


def _adopted(adopted: "Adopted") -> Target:
    from racekit.steps.adopted import as_humanoid, required_skeleton

    module, name = adopted.home.module, adopted.skeleton_name
    if name == "human_skeleton":
        return replace(_human(), module=module)
    body = (adopted.body("man", _TEXTURE_PIXELS) if adopted.shown else None) or Body(required_skeleton(adopted), ())
    reframed, own_bones = as_humanoid(adopted, body)
    if own_bones:
        rig = replace(model_rig(body, replace(reframed.humanoid, upright=own_bones.upright)), stands_on_zero=True)
    else:
        rig = game_rig(reframed.body)
    return Target(rig, body, name + UNUSED, module)


def _own_clip(model: Model) -> Clip | None:
    """A rig with no skin may need one to be stood up."""
    try:
        return model.takes[0].load() if model.takes and not model.body.meshes else None
    except RacekitError:
        return None


@dataclass(frozen=True)
class RetargetResult:
    output: Path
    clips: tuple[ClipReport, ...]  # those that were written, then those that failed
    notes: tuple[str, ...] = ()

    @property
    def failed(self) -> tuple[ClipReport, ...]:
        return tuple(clip for clip in self.clips if clip.error)


@file_errors()
def retarget_clips(
    clips: PathLike | Iterable[PathLike],
    to: PathLike,
    output: PathLike | None = None,
    *,
    race: str | None = None,
    game: PathLike | None = None,
    only: Sequence[str] = (),
    bones: Mapping[str, str] | None = None,
    source_bones: Mapping[str, str] | None = None,
    skeleton: str | None = None,
    stance: str | None = None,
    rest_frame: bool | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> RetargetResult:
    """Write the clips of files, folders or patterns onto a model, a package, a race's folder or "human".

    `to` may also be a module, or an installed one's id, with `race` if it has several.

    `output` is a folder, which gets one FBX a clip, or one .fbx, .glb or .gltf. A clip that can't be used
    has an `error` in the result, and the others are still written. Measures are taken on the written files.
    """
    rig, files = Path(to), clip_files([clips] if isinstance(clips, str | os.PathLike) else clips)
    out = Path(f"{rig.resolve().stem}_clips") if output is None else Path(output)
    one_file = _is_one_file(out)
    target = read_target(rig, bones or {}, skeleton, race, game)
    if target.module:
        from racekit.inputs.adopted import refuse_inside

        refuse_inside(out, target.module, "Name a place outside it with -o.")
    library = _gather(files, source_bones or {}, [only] if isinstance(only, str) else only)
    motions = library.motions
    paths = [out if one_file else out / f"{file_stem(motion.clip.name)}.fbx" for motion in motions]
    by_file: dict[Path, list[int]] = {}
    for place, path in enumerate(paths):
        by_file.setdefault(path, []).append(place)
    for path in by_file:
        require_replaceable(path, force, is_our_model, [rig, *files])

    retargeted = _retargeted(motions, target, _stance(stance, library, files))
    if rest_frame is None:  # The Kit counts a clip's travel from its first frame, so that must be the rest pose.
        rest_frame = not one_file or (target.is_for_the_game and out.suffix.lower() == ".fbx")
    jobs = [(path, [retargeted[place] for place in places]) for path, places in by_file.items()]
    results = list(_write_all(jobs, target, rest_frame, progress))
    written = [clip for read_back, _ in results for clip in read_back]
    reports = (
        ClipReport(m.clip.name, m.path, len(m.clip), measures, notes=m.notes, file=path, first_frame=int(rest_frame))
        for m, measures, path in zip(motions, measure_all(motions, target.rig, written), paths, strict=True)
    )
    return RetargetResult(out, (*reports, *library.failures), tuple(backup_notes(backup for _, backup in results)))


def _is_one_file(out: Path) -> bool:
    suffix = out.suffix.lower()
    if out.is_dir() or suffix in WRITE_SUFFIXES:
        return not out.is_dir()
    if out.exists() or suffix in (*READ_SUFFIXES, ".tpac", ".dae", ".blend"):
        raise RacekitError(f"racekit can't write clips to {out}.", "Name a folder, or a .fbx, .glb or .gltf file.")
    return False


def _gather(files: Sequence[Path], bones: Mapping[str, str], only: Sequence[str]) -> Library:
    library = Library(bones, only)
    library.add_files(files)
    if library.motions:
        return library
    if library.failures:
        *causes, remedy = "\n".join(failure.error or "" for failure in library.failures).split("\n")
        raise RacekitError("\n".join(causes), remedy)
    if not only:
        raise RacekitError("No clip files were named.", "Name FBX, glTF or BVH files, packages, or a folder of them.")
    raise RacekitError(
        f"No clip is named {' or '.join(only)}.",
        f"{did_you_mean(only[0], library.passed_over)}The clips are: {listed(library.passed_over, 12)}.",
    )


def _stance(name: str | None, library: Library, files: Sequence[Path]) -> SourceClip | None:
    if name in library.passed_over:
        library = _gather(files, library.bones, [name or ""])
    return library.find(name, "--stance") if name else None


def _retargeted(motions: Sequence[SourceClip], target: Target, stance: SourceClip | None) -> list[Clip]:
    """A clip that is already on this very rig keeps every key, also on bones that have no role."""
    stays = {
        rig: stance is None and is_same_rig(rig.skeleton, target.rig.skeleton)
        for rig in {motion.rig for motion in motions}
    }
    moved = iter(retarget_all([motion for motion in motions if not stays[motion.rig]], target.rig, stance))
    return [motion.clip if stays[motion.rig] else next(moved) for motion in motions]


def _write_all(jobs: Sequence[_File], target: Target, rest_frame: bool, progress: Progress) -> Iterator[_Written]:
    """An FBX holds the skeleton alone, as the Kit and engines expect of a clip. A glTF also has the skin."""
    body = Body(target.body.skeleton, ()) if jobs[0][0].suffix.lower() == ".fbx" else target.body
    work = partial(_write_and_read_back, body, target.armature, rest_frame)
    for done, written in enumerate(map(work, jobs) if len(jobs) < _WORTH_WORKERS else parallel_map(work, jobs), 1):
        progress(done, len(jobs))
        yield written


def _write_and_read_back(body: Body, armature: str, rest_frame: bool, job: _File) -> _Written:
    (path, clips), skeleton = job, body.skeleton
    takes = [after_rest(clip, skeleton) for clip in clips] if rest_frame else clips
    backup = replace_file(path, encode_model(body, path.suffix, takes, armature=armature))
    model = read_model(path)
    order = model.body.skeleton.indices(skeleton.names)
    frames = slice(int(rest_frame), None)
    loaded = (take.load() for take in model.takes)
    clips = [replace(c, rotations=c.rotations[frames][:, order], origins=c.origins[frames][:, order]) for c in loaded]
    return clips, backup
