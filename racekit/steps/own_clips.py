"""Retarget a race's own clips, and bind them to the game's actions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from race_xml import MELEE_RELEASE, read_hit_windows
from racekit.inputs.clips import Library
from racekit.inputs.model import SourceModel
from racekit.race import ConvertedClips
from racekit.recipe import ClipsRecipe
from racekit.steps.human_clips import GameClips
from racekit_common import RacekitError, listed, quoted
from retarget import (
    ClipReport,
    Measures,
    RetargetRig,
    SourceClip,
    Sway,
    driven_bones,
    homed,
    measure_all,
    mirrored,
    retarget_all,
)
from retarget.actions import (
    Binder,
    Cutter,
    KeptClip,
    Packer,
    astray_notes,
    bind_action,
    bind_roles,
    choose_roles,
    guess_roles,
)
from rig import Clip, Model
from rig.human import TRUNK
from rig.humanoid import bone_key, find_second_arms, find_tails
from rig.rotations import degrees_between
from tpactool import Item

_MOVES_DEGREES = 5.0


@dataclass(frozen=True, eq=False)
class BuiltClips:
    own_items: tuple[Item, ...] = ()
    action_clips: Mapping[str, str] = field(default_factory=dict)  # action -> the race's clip
    clip_swaps: Mapping[str, str] = field(default_factory=dict)  # Native's clip -> the race's
    reports: tuple[ClipReport, ...] = ()
    kept: tuple[KeptClip, ...] = ()  # of the human set, those that stay Native's
    notes: tuple[str, ...] = ()
    converted: ConvertedClips | None = None
    unplayed: frozenset[str] = frozenset()  # Native's clips whose every action has one of the race's own

    @property
    def items(self) -> tuple[Item, ...]:
        return self.own_items + (self.converted.load() if self.converted else ())

    def noting(self, note: str) -> "BuiltClips":
        return replace(self, notes=(*self.notes, note))


@dataclass(frozen=True, eq=False)
class _Fitted:
    source: SourceClip  # mirrored, if it is played so
    clip: Clip  # on the race, frame for frame
    cutter: Cutter


def own_clips(
    settings: ClipsRecipe,
    files: Sequence[Path],
    source: SourceModel | None,
    target: RetargetRig,
    packer: Packer,
    race: str,
    of_game: GameClips,
    taken: frozenset[str],
) -> BuiltClips:
    slots, index = of_game.slots, of_game.index
    windows = read_hit_windows(of_game.game) if of_game.game and index.entries else {}
    binder = Binder(packer, of_game.names(race, taken), slots, index, windows)
    library = _library(settings, files, source)
    motions, sway = library.motions, Sway.of(target)
    stance = library.find(settings.stance, "[clips] stance") if settings.stance else None

    def fit(some: Sequence[SourceClip], mirror: bool = False) -> dict[SourceClip, _Fitted]:
        played = [mirrored(motion) for motion in some] if mirror else some
        clips = retarget_all(played, target, mirrored(stance) if stance and mirror else stance)
        made = (
            _Fitted(m, clip, Cutter(target, homed(clip, target), sway, _driven(m, target) if sway else ()))
            for m, clip in zip(played, clips, strict=True)
        )
        return dict(zip(some, made, strict=True))

    by_hand = [motion for pattern in settings.mirror for motion in library.matching(pattern, "[clips] mirror")]
    fitted = fit([motion for motion in motions if motion not in by_hand]) | fit(by_hand, mirror=True)

    @cache
    def right_handed(motion: SourceClip) -> _Fitted:
        if motion in by_hand or not fitted[motion].cutter.is_left_handed:
            return fitted[motion]
        return fit([motion], mirror=True)[motion]

    notes = [f'Left out "{failure.name}". {failure.error}'.replace("\n", " ") for failure in library.failures]
    found = {action: library.find(name, f"[clips] actions.{action}") for action, name in settings.actions.items()}
    actions = {action: motion for action, motion in found.items() if motion}
    cutters = {motion: fitted[motion].cutter for motion in motions}
    roles = choose_roles(
        settings.roles, settings.actions.values(), library.find, cutters, lambda motion: right_handed(motion).cutter
    )
    notes += astray_notes(settings.roles, roles, cutters)
    blows = [motion for role, motion in roles.items() if role.startswith("attack")]
    blows += [motion for action, motion in actions.items() if binder.slots.types.get(action) == MELEE_RELEASE]
    for motion in blows:
        if right_handed(motion) is not fitted[motion]:
            fitted[motion], cutters[motion] = right_handed(motion), right_handed(motion).cutter
            notes.append(f'"{motion.clip.name}" strikes with the left hand, so it is mirrored to the weapon hand.')
    for action, motion in actions.items():
        notes += bind_action(binder, action, cutters[motion])
    notes += bind_roles(binder, {role: cutters[motion] for role, motion in roles.items()})
    for cutter in cutters.values():
        if cutter not in binder.made_from.values():
            binder.pack_unbound(cutter)

    sources, results = [fitted[m].source for m in motions], [fitted[m].clip for m in motions]
    measured = zip(motions, measure_all(sources, target, results), strict=True)
    reports = [_report(motion, measures, roles, cutters[motion], binder) for motion, measures in measured]
    notes += _clip_notes(reports)
    played = [
        motion.clip for motion, report in zip(motions, reports, strict=True) if report.actions and not motion.path
    ]
    if source and (stiff := folded_motion_notice(source, played, target)):
        notes.append(stiff)
    if motions and not roles and not settings.actions and not settings.roles:
        example = f'roles = {{ walk = "{motions[0].clip.name}" }}'
        notes.append(f"No clip's name and motion suggest a role, so none is played. Name them under [clips]: {example}")
    if not motions and not library.failures and settings == ClipsRecipe(files=settings.files):
        notes.append("[clips] found no clips: the model has none, and `files` names none.")
    built = BuiltClips(tuple(binder.items), binder.actions, {}, (*reports, *library.failures), (), tuple(notes))
    left = {clip for action, clip in slots.bindings if action not in binder.actions}
    return replace(built, unplayed=frozenset(clip for _, clip in slots.bindings if clip not in left))


def _driven(motion: SourceClip, target: RetargetRig) -> tuple[int, ...]:
    return tuple(driven_bones(motion.rig, target))


def _library(settings: ClipsRecipe, files: Sequence[Path], source: SourceModel | None) -> Library:
    library = Library(settings.bones)
    if source:
        library.add_source(source)
    if missing := next((file for file in files if not file.is_file()), None):
        raise RacekitError(f"[clips] files: there is no clip file at {missing}.", "Paths start at the recipe's folder.")
    library.add_files(files)
    return library


def _report(
    motion: SourceClip, measures: Measures, roles: Mapping[str, SourceClip], cutter: Cutter, binder: Binder
) -> ClipReport:
    assets = tuple(name for name, maker in binder.made_from.items() if maker is cutter)
    played = tuple(role for role, chosen in roles.items() if chosen is motion)
    report = ClipReport(motion.clip.name, motion.path, len(motion.clip), measures, notes=motion.notes, roles=played)
    return replace(report, actions=sum(clip in assets for clip in binder.actions.values()), assets=assets)


def _clip_notes(reports: list[ClipReport]) -> Iterator[str]:
    """A whole pack tends to lose the same thing, so only two clips' losses are spelled out."""
    bound = [report for report in reports if report.actions]
    if bound and (idle := [report.name for report in reports if not (report.actions or report.roles)]):
        yield f"No action plays {quoted(idle)}. To use a clip, name it in roles or actions under [clips]."
    lossy = [report for report in bound or reports if report.notes]
    yield from (f'"{report.name}": {note}' for report in lossy[:2] for note in report.notes)
    if others := [report.name for report in lossy[2:]]:
        yield f"Something is also lost from {quoted(others)}. `racekit build --json` says what."


def unused_clips_notice(model: Model) -> str | None:
    names = [take.name for take in model.takes]
    if not names:
        return None
    roles = ", ".join(guess_roles(names))
    offer = (
        f"Add a [clips] table to use them for {roles}."
        if roles
        else f'Name them under [clips]: roles = {{ idle = "{names[0]}" }}'
    )
    return f"The model's own clips ({len(names)}) are not used: it plays the human's. {offer}"


def folded_motion_notice(source: SourceModel, clips: Sequence[Clip], target: RetargetRig | None = None) -> str | None:
    """Where a model's own clips bend a tail or a jaw. Fingers go unsaid, as no race's move."""
    humanoid, body = source.humanoid, source.model.body
    lost = np.array([owner in TRUNK for owner in humanoid.owners]) & body.weights.any(axis=0)
    lost[[above for bone in humanoid.roles.values() for above in (bone, *body.skeleton.ancestors(bone))]] = False
    moving = find_second_arms(body, humanoid) + (
        find_tails(body, humanoid)[:1] if target and target.lies_on_tail else []
    )
    lost[[bone for chain in moving for bone in body.skeleton.subtree(chain.bones[0])]] = False
    lost &= [not target or bone_key(name) not in target.skeleton.names for name in body.skeleton.names]
    bones = np.flatnonzero(lost)
    turns = [degrees_between(clip.rotations[:, bones], clip.rotations[:1, bones]).max(axis=0) for clip in clips]
    names = [body.skeleton.names[bone] for bone in bones[np.max(turns, axis=0) > _MOVES_DEGREES]] if clips else []
    return (
        f"Its clips also move {listed(names)}. Those stay still, unless keep_bones under [body] names them."
        if names
        else None
    )
