"""The build's step for `[clips]`."""

from dataclasses import replace

from race_xml import Game
from racekit.inputs.clips import clip_files
from racekit.inputs.model import SourceModel
from racekit.race import BuildContext, ConvertedClips, Race
from racekit.recipe import ClipsRecipe, Recipe
from racekit.steps.human_clips import (
    Conversion,
    GameClips,
    bad_footing,
    conversion_obstacle,
    conversion_summary,
    human_set_notes,
    needs_every_clip,
)
from racekit.steps.own_clips import BuiltClips, own_clips, unused_clips_notice
from racekit_common import Progress, RacekitError, cached, no_progress, note_input, quoted
from retarget import game_rig
from retarget.actions import Packer
from rig import Body, OwnBones
from rig.human import HUMAN
from tpactool import AssetIndex, Guid, kinds


def clips_for(race: Race, recipe: Recipe, context: BuildContext, progress: Progress) -> BuiltClips:
    man, settings, own_skeleton = race.man, recipe.clips, race.spec.own_skeleton
    body = man.body if man and own_skeleton else None
    unused = unused_clips_notice(man.source.model) if man and settings is None else None
    built = BuiltClips()
    if settings is not None or (body and (bad_footing(body) or needs_every_clip(body))):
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
    of_game = GameClips(game, index, progress, game_key)
    packer = Packer(module, target.skeleton, skeleton_guid, has_face, not target.lies_on_tail, own_bones)

    def own(taken: frozenset[str] = frozenset()) -> BuiltClips:
        if settings is None:
            return BuiltClips()
        files = clip_files(settings.files)
        return cached(own_clips, settings, files, source, target, packer, race, of_game, taken)

    built = own()
    choice, obstacle = (settings or ClipsRecipe()).human_set, conversion_obstacle(body, game, index)
    if choice != "retarget" and not (body and needs_every_clip(body)):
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
    conversion = Conversion(target, packer, race, of_game, built.unplayed.union(unused))
    human, digest = cached(conversion_summary, conversion)
    if not (names := frozenset(human.swaps.values())).isdisjoint(item.name for item in built.own_items):
        built = replace(own(names), notes=built.notes)
    short = [clip for clip in human.kept if index.find(kinds.CLIP, clip.name)]
    if short and len(target.skeleton) > len(HUMAN):
        raise RacekitError(
            f"With keep_bones, every clip of the human's must be rewritten, and {quoted(c.name for c in short)} "
            f"can't be: {short[0].reason}",
            "Verify the game's files, or take keep_bones out.",
        )
    notes = (*built.notes, *human_set_notes(human))
    converted = ConvertedClips(digest, conversion.items) if human.swaps else None
    return replace(built, converted=converted, clip_swaps=human.swaps, kept=human.kept, notes=notes)
