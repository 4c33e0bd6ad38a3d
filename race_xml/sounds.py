"""A voice's sound files: what their names mean, and whether the game can play them."""

import io
import re
from pathlib import Path

from race_xml.spec import Sound
from racekit_common import RacekitError, did_you_mean, matching_files, note_input

_BODILY = "Grunt Jump Yell Pain Death Stun Fear Climb Focus Debacle Victory Drown"
_ORDERS = (
    "HorseStop HorseRally Infantry Cavalry Archers HorseArchers Everyone Mixed Move Follow Charge Advance FallBack "
    "Stop Retreat Mount Dismount FireAtWill HoldFire PickSpears PickDefault FaceEnemy FaceDirection UseSiegeWeapon "
    "UseLadders AttackGate CommandDelegate CommandUndelegate FormLine FormShieldWall FormLoose FormCircle FormSquare "
    "FormSkein FormColumn FormScatter BoardAtWill AvoidBoarding MpHelp MpSpot MpThanks MpSorry MpAffirmative "
    "MpNegative MpRegroup MpDefend MpAttack"
)
_TYPES = {name.lower(): name for name in f"{_BODILY} {_ORDERS}".split()}
# Each category that the game plays, with its longest sound in seconds.
SOUND_CATEGORIES = {
    **dict.fromkeys(["mission_footstep", "mission_footstep_run", "mission_horse_walk"], 1.0),
    **dict.fromkeys(["mission_combat_trivial", "mission_horse_gallop"], 2.0),
    **dict.fromkeys(["mission_material_impact", "mission_foley", "mission_voice", "mission_voice_trivial", "ui"], 4.0),
    **dict.fromkeys(["mission_combat", "mission_voice_shout", "mission_siege_loud"], 8.0),
    "alert": 10.0,
    **dict.fromkeys([f"mission_ambient_{size}" for size in ("bed", "3d_big", "3d_medium", "3d_small")], float("inf")),
    **dict.fromkeys(["campaign_node", "campaign_bed", "music"], float("inf")),
}
_PLAYED = {".ogg": ("OGG",), ".wav": ("WAV", "WAVEX")}
_NOT_PLAYED = (".mp3", ".flac", ".m4a", ".aac", ".wma", ".aif", ".aiff", ".opus", ".oga", ".mp4")
_EXPORT = "Export it as Ogg Vorbis or as WAV. Changing its name is not enough."
_SEXES = {"male": "male", "man": "male", "men": "male", "female": "female", "woman": "female", "women": "female"}


def category_of(voice_type: str) -> str:
    if voice_type in ("Jump", "Climb", "Focus"):
        return "mission_voice_trivial"
    return "mission_voice" if voice_type in ("Grunt", "Pain", "Stun") else "mission_voice_shout"


def sound_seconds(data: bytes, name: str) -> float:
    """Its length. Raises for a file that the game does not play."""
    import soundfile

    suffix = Path(name).suffix.lower()
    if suffix not in _PLAYED:
        raise RacekitError(f"{name} is neither an .ogg nor a .wav file, and the game plays no others.", _EXPORT)
    try:
        info = soundfile.info(io.BytesIO(data))
    except soundfile.SoundFileError as error:
        raise RacekitError(f"{name} is damaged, or is not a {suffix} file inside.", _EXPORT) from error
    if info.format not in _PLAYED[suffix] or info.subtype in ("OPUS", "MPEG_LAYER_III"):
        raise RacekitError(f"{name} contains {info.format} ({info.subtype}), whatever its name says.", _EXPORT)
    if not 0 < info.frames < 2**62:  # The library's mark for a stream with no end.
        raise RacekitError(f"{name} contains no sound, or is cut short.", "Export it again.")
    return float(info.duration)


def read_sounds(folder: Path) -> tuple[Sound, ...]:
    """Files such as grunt_1.ogg or female/Death 2.wav. What is no sound at all, such as a licence, is passed over."""
    if not folder.is_dir():
        raise RacekitError(f"[voice] names {folder}, which is no folder.", "Name the folder that contains the sounds.")
    sounds = tuple(_read(path, folder) for path in matching_files(folder, (*_PLAYED, *_NOT_PLAYED)))
    if not sounds:
        raise RacekitError(f"{folder} contains no sound.", "Put files such as grunt_1.ogg and death_1.wav into it.")
    return sounds


def _read(path: Path, folder: Path) -> Sound:
    *folders, stem = path.relative_to(folder).with_suffix("").as_posix().lower().split("/")
    words = re.findall(r"[^\W\d_]+", stem)
    sex = next((_SEXES[word] for word in (*words, *folders) if word in _SEXES), "")
    said = "".join(word for word in words if word not in _SEXES)
    if said not in _TYPES:
        raise RacekitError(
            f"The name of {path} does not say when it is played.",
            f"{did_you_mean(said, _TYPES)}Name it like grunt_1.ogg, after one of: {', '.join(_TYPES)}.",
        )
    note_input(path)
    data = path.read_bytes()
    seconds, longest = sound_seconds(data, str(path)), SOUND_CATEGORIES[category_of(_TYPES[said])]
    if seconds > longest:
        raise RacekitError(f"{path} lasts {seconds:.1f} s, and the game allows {longest:g} s for {said}.", "Trim it.")
    return Sound(_TYPES[said], sex, path.suffix.lower(), data)
