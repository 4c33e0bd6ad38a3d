"""Refusing specs that would give a broken module, before anything is written."""

import re
from collections.abc import Iterator, Sequence

from race_xml.documents import ACTION_TYPES, MONSTERS, load_official
from race_xml.game import Game
from race_xml.ids import MAX_CLIP_NAME, MONSTER_SUFFIXES, check_id, check_text
from race_xml.spec import Parts, RaceSpec, WholeBody
from rig.errors import RacekitError, did_you_mean

SCALE_LIMITS = (0.05, 20.0)


def check_races(races: Sequence[RaceSpec], game: Game | None) -> None:
    owners = {monster.get("id"): "the game" for monster in load_official(game, MONSTERS)} if game else {}
    for race in races:
        _check_race(race)
        # The sets of a race "orc_female" would be named like the women's sets of "orc".
        names = [race.id + suffix for suffix in (*MONSTER_SUFFIXES, "_female")]
        for name in names:
            if name in owners:
                raise RacekitError(
                    f'The race "{race.id}" needs the id "{name}", which {owners[name]} has too.',
                    "Give the race another id.",
                )
        owners |= dict.fromkeys(names, f'the race "{race.id}"')
    if game and any(race.action_clips for race in races):
        _check_actions(races, game)


def _check_race(race: RaceSpec) -> None:
    check_id(race.id)
    check_text(race.name, f"The name of {race.id}")
    low, high = SCALE_LIMITS
    if race.scale is not None and not low <= race.scale <= high:
        raise RacekitError(
            f"The scale cannot be {race.scale:g}.",
            f"Give a number from {low:g} to {high:g}. The human's is 1.07, and modders report 0.65 to 2 working.",
        )
    if race.sets not in ("inherit", "standalone"):
        raise RacekitError(f'sets cannot be "{race.sets}".', 'Use "inherit" or "standalone".')
    for name in _asset_names(race):
        if not re.fullmatch(r"[^\x00-\x1f'\"]+", name):
            raise RacekitError(f"{name!r} cannot name an asset of {race.id}.", "Use letters, digits and _.")
    for clip in (*race.action_clips.values(), *race.clip_swaps.values()):
        if len(clip.encode()) > MAX_CLIP_NAME:
            raise RacekitError(f'The clip name "{clip}" is too long.', f"The game allows {MAX_CLIP_NAME} bytes.")


def _asset_names(race: RaceSpec) -> Iterator[str]:
    names = [race.skeleton, *race.action_clips, *race.action_clips.values(), *race.clip_swaps.values()]
    for body in (race.body, race.female_body):
        if isinstance(body, WholeBody):
            names += [body.mesh, body.placeholder]
        elif isinstance(body, Parts):
            names += [body.body, body.head, body.hands, body.feet, body.shoulders, body.upperbody]
            names += [body.face_material, body.mouth_material]
    return (name for name in names if name is not None)


def _check_actions(races: Sequence[RaceSpec], game: Game) -> None:
    declared = {action.get("name", "") for action in load_official(game, ACTION_TYPES)}
    for action in sorted({action for race in races for action in race.action_clips} - declared):
        raise RacekitError(
            f'Bannerlord {game.version} has no action "{action}".',
            did_you_mean(action, declared) + "The actions are listed in Native's action_types.xml.",
        )
