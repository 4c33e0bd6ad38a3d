"""A race's voices: copies of the human's at another pitch, with the race's own sounds where it has some."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from race_xml.documents import load_native
from race_xml.files import Element
from race_xml.game import Game
from race_xml.sounds import category_of
from race_xml.spec import RaceSpec, Sound
from race_xml.xslt import (
    Additions,
    Computed,
    apply,
    changed_copy,
    copy_the_rest,
    descend,
    node,
    number,
    one_of,
    reworked,
    rounded,
    template,
    xsl,
)

VOICES, MODULE_SOUNDS = "soln_voice_definitions", "soln_module_sound"
SOUND_FOLDER = "ModuleSounds"

_SPOKEN = "_spoken_by_"  # In the name of a copy, so that another module's stylesheet does not copy it again.
_IS_WOMAN = "starts-with(@name, 'female')"


def with_known_voices(races: Sequence[RaceSpec], game: Game | None) -> list[RaceSpec]:
    """An install with no voices has none to copy."""
    is_mute = game and any(race.voice for race in races) and not len(load_native(game, VOICES))
    return [replace(race, voice=None) if is_mute and not race.adoption else race for race in races]


def clone_voices(race: RaceSpec) -> Additions:
    if not race.voice:
        return Additions([], [])
    bounds = {
        name: Computed(rounded(f"(sum(@{name}) + not(@{name})) * {number(race.voice.pitch)}", 3))
        for name in ("min_pitch_multiplier", "max_pitch_multiplier")
    }
    attributes = {"name": _copy_name(race), **bounds}
    copies, templates = [], []
    theirs = race.adoption.voices if race.adoption else {}
    is_woman = one_of("@name", (name for name, is_hers in theirs.items() if is_hers)) if theirs else _IS_WOMAN
    for sex, test in (("male", f"not({is_woman})"), ("female", is_woman)):
        mode = f"{race.id}.{sex}"
        copies.append(xsl("if", changed_copy(attributes, apply(mode)), test=test))
        paths = {sound.type: _group(race, sound) for wanted in ("", sex) for sound in _of_sex(race, wanted)}
        templates.append(copy_the_rest(mode))
        templates += [
            template(f"voice[@type='{kind}']", mode, changed_copy({"type": kind, "path": path}))
            for kind, path in sorted(paths.items())
        ]
    people = f"voice_definition[not(@sound_and_collision_info_class != 'human' or contains(@name, '{_SPOKEN}'))]"
    if race.adoption:
        people = f"voice_definition[{one_of('@name', theirs)}]"
    return Additions([xsl("for-each", *copies, select=people)], templates)


def with_own_voices(race: RaceSpec, skins: Additions) -> Additions:
    """The lists keep their lengths, since a face key stores a place in one."""
    if not race.voice:
        return skins
    mode = f"{race.id}.voiced"
    copied = f"[{one_of('@name', race.adoption.voices)}]" if race.adoption else ""
    renamed = template(f"voice_type{copied}", mode, changed_copy({"name": _copy_name(race)}))
    templates = [copy_the_rest(mode), descend("race|skin|voice_types", mode), renamed]
    return Additions([reworked(skins.steps, mode)], [*skins.declarations, *templates])


def _copy_name(race: RaceSpec) -> Computed:
    return Computed(f"concat(@name, '{_SPOKEN}{race.stem}')")


def _of_sex(race: RaceSpec, sex: str) -> Iterator[Sound]:
    return (sound for sound in (race.voice.sounds if race.voice else ()) if sound.sex == sex)


def _group(race: RaceSpec, sound: Sound) -> str:
    return "/".join(filter(None, [race.stem, "voice", sound.sex, sound.type.lower()]))


def module_sounds(races: Sequence[RaceSpec]) -> tuple[Element, dict[str, bytes]]:
    """The list of the races' sounds, and their files by path within the module."""
    groups: dict[str, Element] = {}
    files = {}
    for race, sound in ((each, one) for each in races if each.voice for one in each.voice.sounds):
        name = _group(race, sound)
        group = groups.setdefault(name, node("module_sound", name=name, sound_category=category_of(sound.type)))
        path = f"{name.replace('/', '_')}_{len(group) + 1}{sound.suffix}"
        group.append(node("variation", path=path, weight="1.0"))
        files[f"{SOUND_FOLDER}/{path}"] = sound.data
    return node("base", node("module_sounds", *groups.values()), type="module_sound"), files
