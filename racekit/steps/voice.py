"""The build's step for the race's voice."""

from dataclasses import replace
from pathlib import Path

from race_xml import Voice, read_sounds
from racekit.race import Race
from racekit.recipe import VoiceRecipe
from rig.human import HUMAN_HEIGHT, HUMAN_SCALE

_BY_SIZE = -0.4  # A pipe's pitch goes as one over its length, which would put a troll a whole octave down.
_PITCHES = (0.7, 1.3)  # Beyond these, a recording is heard as slowed down or sped up.
_UNHEARD = 0.03  # The game's own voices vary by three times as much.


def with_voice(race: Race, settings: VoiceRecipe) -> Race:
    """Recordings are taken to be as the race should sound, so only the game's voices are pitched by its size."""
    sounds = read_sounds(Path(settings.sounds)) if settings.sounds else ()
    size = race.man.size.height / HUMAN_HEIGHT if race.man else (race.spec.scale or HUMAN_SCALE) / HUMAN_SCALE
    by_size = round(min(max(float(size**_BY_SIZE), _PITCHES[0]), _PITCHES[1]), 2)
    pitch = settings.pitch or (1.0 if sounds or race.adopted or abs(by_size - 1) < _UNHEARD else by_size)
    return race.plus(spec=replace(race.spec, voice=Voice(pitch, sounds))) if sounds or pitch != 1 else race
