"""The build's step for `[clips]`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from race_xml import MELEE_RELEASE, Game, Slots, default_slots, read_hit_windows, read_slots
from racekit.inputs.clips import Library, clip_files
from racekit.inputs.model import SourceModel
from racekit.race import BuildContext, ConvertedClips, Race
from racekit.recipe import ClipsRecipe, Recipe
from racekit.steps.packages import clips_digest
from racekit_common import Progress, RacekitError, cached, listed, no_progress, note_input, quoted
from retarget import (
    ClipReport,
    Measures,
    RetargetRig,
    SourceClip,
    Sway,
    crouch_error,
    driven_bones,
    game_rig,
    homed,
    measure_all,
    mirrored,
    retarget_all,
)
from retarget.actions import (
    ROPE_SUFFIX,
    AssetNames,
    Binder,
    Cutter,
    HumanSet,
    KeptClip,
    Packer,
    astray_notes,
    bind_action,
    bind_roles,
    choose_roles,
    convert_human_set,
    guess_roles,
)
from rig import Body, Clip, Model, OwnBones
from rig.human import HUMAN, TRUNK
from rig.humanoid import bone_key, find_second_arms, find_tails, lies_on_tail
from rig.rotations import degrees_between
from tpactool import AssetIndex, Guid, Item, kinds

_MOVES_DEGREES = 5.0
_FAR_OFF = 0.03  # of the body's height


def bad_footing(body: Body) -> str | None:
    """What is wrong when the body, as written, plays the human's clips unchanged."""
    share = crouch_error(game_rig(body), game_rig())
    if abs(share) < _FAR_OFF:
        return None
    fault = "long for the human's clips: its feet float" if share > 0 else "short for the human's clips: its feet sink"
    return f"Its legs are {fault} by about {abs(share):.0%} of its height as it crouches, and slide as it walks."


def _needs_every_clip(body: Body) -> bool:
    return len(body.skeleton) > len(HUMAN) or lies_on_tail(body)


def unused_clips_notice(model: Model) -> str | None:
    names = [take.name for take in model.takes]
    if not names:
        return None
    roles = ", ".join(guess_roles(names))
    offer = f"Add a [clips] table to use them for {roles}." if roles else "Bind them under [clips]."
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
class _GameClips:
    """What the game has of clips and actions. It is read only for a result that is not in the cache."""

    game: Game | None
    index: AssetIndex
    progress: Progress
    game_key: str

    @property
    def cache_key(self) -> str:
        return self.game_key

    @cached_property
    def slots(self) -> Slots:
        return read_slots(self.game) if self.game else default_slots()

    def names(self, race: str, taken: Iterable[str] = ()) -> AssetNames:
        bound = (clip for _, clip in self.slots.bindings)
        return AssetNames(race, [*bound, *(entry.name for entry in self.index.entries), *taken])


def clips_for(race: Race, recipe: Recipe, context: BuildContext, progress: Progress) -> BuiltClips:
    man, settings, own_skeleton = race.man, recipe.clips, race.spec.own_skeleton
    body = man.body if man and own_skeleton else None
    unused = unused_clips_notice(man.source.model) if man and settings is None else None
    built = BuiltClips()
    if settings is not None or (body and (bad_footing(body) or _needs_every_clip(body))):
        built = build_clips(
            settings,
            context.module,
            race.spec.id,
            source=man.source if man else None,
            body=body,
            skeleton_guid=next((item.guid for item in race.items if item.kind == kinds.SKELETON), kinds.HUMAN_SKELETON),
            game=context.game,
            index=context.assets,
            has_face=not race.spec.placeholder,
            progress=progress,
            game_key=context.game_key,
        )
    return replace(built, notes=(unused, *built.notes)) if unused else built


def with_built_clips(race: Race, built: BuiltClips) -> Race:
    spec = replace(race.spec, action_clips=built.action_clips, clip_swaps=built.clip_swaps)
    race = race.plus(built.own_items, built.notes, spec)
    kept = {clip.name: clip.reason for clip in built.kept}
    return replace(race, clips=built.reports, kept_clips=kept, converted=built.converted)


def build_clips(
    settings: ClipsRecipe | None,
    module: str,
    race: str,
    *,
    source: SourceModel | None = None,
    body: Body | None = None,
    skeleton_guid: Guid = kinds.HUMAN_SKELETON,
    game: Game | None = None,
    index: AssetIndex | None = None,
    has_face: bool = False,
    progress: Progress = no_progress,
    game_key: str = "",
    own_bones: OwnBones | None = None,
    played: frozenset[str] | None = None,
) -> BuiltClips:
    """`body` is as it is written, so every distance here is in the skeleton's metres, before the skin's scale.

    With no `settings`, the model's own clips stay unused.
    `index` holds the game's own packages. `has_face` says that the head has the channels that a clip can play.
    An adopted race gets only those of the human's clips that it has `played` so far.
    """
    target = game_rig(body and body.untextured)
    index = AssetIndex(()) if index is None else index
    for package in {entry.path for entry in index.entries if entry.kind in (kinds.CLIP, kinds.MASTER)}:
        note_input(package)
    of_game = _GameClips(game, index, progress, game_key)
    packer = Packer(module, target.skeleton, skeleton_guid, has_face, not target.lies_on_tail, own_bones)

    def own(taken: frozenset[str] = frozenset()) -> BuiltClips:
        if settings is None:
            return BuiltClips()
        files = clip_files(settings.files)
        return cached(_own_clips, settings, files, source, target, packer, race, of_game, taken)

    built = own()
    choice, obstacle = (settings or ClipsRecipe()).human_set, conversion_obstacle(body, game, index)
    if choice != "retarget" and not (body and _needs_every_clip(body)):
        footing = body and bad_footing(body)
        if not footing:
            return built
        if choice == "inherit":
            return built.noting(f'{footing} Set human_set = "retarget" under [clips] to convert them.')
        if obstacle:
            return built.noting(f"{footing} racekit would convert them, but {obstacle}")
        built = built.noting(
            "Its legs fit the human's clips badly, so the clips are converted for it. "
            'Set human_set = "inherit" under [clips] for a smaller package, with feet that slide.'
        )
    elif obstacle:
        return built.noting(f'human_set = "retarget" converted nothing: {obstacle}')
    unused = () if played is None else (clip for _, clip in of_game.slots.bindings if clip not in played)
    conversion = _Conversion(target, packer, race, of_game, built.unplayed.union(unused))
    human, digest = cached(_summary, conversion)
    if not (names := frozenset(human.swaps.values())).isdisjoint(item.name for item in built.own_items):
        built = replace(own(names), notes=built.notes)
    short = [clip for clip in human.kept if index.find(kinds.CLIP, clip.name)]
    if short and len(target.skeleton) > len(HUMAN):
        raise RacekitError(
            f"With keep_bones, every clip of the human's must be rewritten, and {quoted(c.name for c in short)} "
            f"can't be: {short[0].reason}",
            "Verify the game's files, or take keep_bones out.",
        )
    notes = (*built.notes, *_human_set_notes(human))
    converted = ConvertedClips(digest, conversion.items) if human.swaps else None
    return replace(built, converted=converted, clip_swaps=human.swaps, kept=human.kept, notes=notes)


@dataclass(frozen=True, eq=False)
class _Conversion:
    target: RetargetRig
    packer: Packer
    race: str
    of_game: _GameClips
    unplayed: frozenset[str]

    @cached_property
    def human(self) -> HumanSet:
        """All are converted, and then some left out, so that an edit to the race's own clips converts none again."""
        return _without(cached(_converted, self.target, self.packer, self.race, self.of_game), self.unplayed)

    def items(self) -> tuple[Item, ...]:
        return self.human.items


def _summary(conversion: _Conversion) -> tuple[HumanSet, str]:
    return replace(conversion.human, items=()), clips_digest(
        conversion.packer.module, conversion.race, conversion.items()
    )


def _converted(target: RetargetRig, packer: Packer, race: str, of_game: _GameClips) -> HumanSet:
    return convert_human_set(target, packer, of_game.slots, of_game.index, of_game.names(race), of_game.progress)


def _without(human: HumanSet, unplayed: frozenset[str]) -> HumanSet:
    swaps = {native: name for native, name in human.swaps.items() if native not in unplayed}
    gone = {*human.swaps.values()} - {*swaps.values()}
    return HumanSet(
        tuple(item for item in human.items if item.name.removesuffix(ROPE_SUFFIX) not in gone),
        swaps,
        tuple(clip for clip in human.kept if clip.name not in unplayed),
        tuple(name for name in human.replaced if name not in unplayed),
    )


@dataclass(frozen=True, eq=False)
class _Fitted:
    source: SourceClip  # mirrored, if it is played so
    clip: Clip  # on the race, frame for frame
    cutter: Cutter


def _own_clips(
    settings: ClipsRecipe,
    files: Sequence[Path],
    source: SourceModel | None,
    target: RetargetRig,
    packer: Packer,
    race: str,
    of_game: _GameClips,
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
    notes += _loss_notes(reports)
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


def _loss_notes(reports: list[ClipReport]) -> Iterator[str]:
    """A whole pack tends to lose the same thing, so only two clips' losses are spelled out, bound clips first."""
    lossy = sorted((report for report in reports if report.notes), key=lambda report: not report.actions)
    yield from (f'"{report.name}": {note}' for report in lossy[:2] for note in report.notes)
    if others := [report.name for report in lossy[2:]]:
        yield f"Something is also lost from {quoted(others)}. `racekit build --json` says what."


def conversion_obstacle(body: Body | None, game: Game | None, index: AssetIndex | None) -> str | None:
    """Why the human's clips can't be converted for this body."""
    if body is None:
        return "the race is on the human's skeleton, which those clips already fit."
    if game is None:
        return "it needs the game's clips, and no game was found. Pass --game DIR."
    if index is None or not index.of_kind(kinds.CLIP):
        return f"there are no clips in the packages of {game.native.folder}. Verify the game's files."
    return None


def _human_set_notes(human: HumanSet) -> Iterator[str]:
    yield f"Converted {len(human.swaps):,} of the human's clips."
    if human.replaced:
        yield f"Native's {listed(list(human.replaced))} can't be read, so the nearest clip by name plays instead."
    by_reason: dict[str, list[str]] = {}
    for clip in human.kept:
        # A reason that names its own package and clip would never repeat.
        reason = clip.reason if clip.reason.startswith("it ") else "it can't be read."
        by_reason.setdefault(reason, []).append(clip.name)
    for reason, names in by_reason.items():
        yield f"Kept Native's {listed(names)}: {reason}"
