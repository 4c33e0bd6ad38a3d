"""Voices, and the sound files behind them."""

from collections.abc import Iterator

from audit.numbers import decimal
from audit.registry import VOICES
from audit.report import Faults, Flaw
from audit.rule import EFSDK, NATIVE, TAOM, Scope, Topic
from race_xml import MODULE_SOUNDS, SOUND_CATEGORIES, SOUND_FOLDER, Element, XmlFile, find_path, sound_seconds
from racekit_common import RacekitError, did_you_mean

topic = Topic("skins", "Voices and sounds")


def _own_voices(scope: Scope) -> Iterator[Element]:
    """The audited modules' definitions that a skin of theirs names."""
    used = {voice.get("name") for _, skin in scope.own_skins for voice in skin.iterfind("voice_types/voice_type")}
    if used and any(entry.id == VOICES for entry in scope.own_entries):
        document = scope.document(VOICES)
        yield from (
            voice
            for voice in document.root.iterchildren("voice_definition")
            if voice.get("name") in used and not scope.is_official(document, voice)
        )


def _own_files(scope: Scope) -> Iterator[tuple[XmlFile, Element, str, bytes | None]]:
    """Each row that names a file, with its category and the file's bytes."""
    for entry, file in scope.own_files(MODULE_SOUNDS):
        module = scope.module(entry.module)
        if module is None or module.official:
            continue
        for sound in file.root.iter("module_sound"):
            for row in (row for row in sound.iter("module_sound", "variation") if row.get("path")):
                path = find_path(scope.home(module), f"{SOUND_FOLDER}/{row.get('path')}")
                yield file, row, sound.get("sound_category", ""), path.read_bytes() if path and path.is_file() else None


@topic.rule("error", "The game can crash as it starts.", "Put the file there, or take its row out.", EFSDK)
def sound_file_missing(scope: Scope) -> Faults:
    """A module's list of sounds names a file that is not in its `ModuleSounds`."""
    for file, row, _, data in _own_files(scope):
        if data is None:
            name = row.attrib["path"]
            yield Flaw(name, file.origin(row), f'{SOUND_FOLDER} has no "{name}".', same="file")


@topic.rule("warning", "The sound is not played, or is cut off.", "Export it again, as Ogg Vorbis or WAV.", NATIVE)
def sound_file_unplayable(scope: Scope) -> Faults:
    """A listed sound file is not Ogg Vorbis or WAV, or it is too long for its category."""
    for file, row, category, data in _own_files(scope):
        name, longest = row.attrib["path"], SOUND_CATEGORIES.get(category, float("inf"))
        try:
            if data is not None and (seconds := sound_seconds(data, name)) > longest:
                cause = f"{name} lasts {seconds:.1f} s, and {category} allows {longest:g} s."
                yield Flaw(name, file.origin(row), cause, "Trim it.", same="length")
        except RacekitError as error:
            yield Flaw(name, file.origin(row), error.cause, error.remedy, same="format")


@topic.rule("warning", "The sound is never played.", "Use one of those in Native's module_sounds.xml.", TAOM)
def sound_category_unknown(scope: Scope) -> Faults:
    """A sound has a `sound_category` that the game does not know."""
    for _, file in scope.own_files(MODULE_SOUNDS):
        for sound in file.root.iter("module_sound"):
            if (category := sound.get("sound_category", "")) not in SOUND_CATEGORIES:
                name, hint = sound.get("name", ""), did_you_mean(category, SOUND_CATEGORIES)
                cause = f'The sound {name} has the category "{category}".'
                yield Flaw(name, file.origin(sound), cause, same=category, hint=hint)


@topic.rule("warning", "The race is silent there.", "Correct the name, or list the sound and its file.", NATIVE)
def voice_sound_unknown(scope: Scope) -> Faults:
    """A `path` in a race's voice is not an event of a sound bank, and not the name of a listed sound."""
    if any(entry.file is None for entry in scope.own_entries if entry.id == MODULE_SOUNDS):
        return  # The one fault is that the list is not there.
    for voice in _own_voices(scope):
        known = {sound.get("name", "") for sound in scope.document(MODULE_SOUNDS).root.iter("module_sound")}
        for row in voice.iterchildren("voice"):
            if (path := row.get("path", "")) and not path.startswith("event:/") and path not in known:
                cause = f'The voice {voice.get("name")} plays "{path}", which is no listed sound.'
                place = scope.place(scope.document(VOICES), row)
                yield scope.absence() or scope.breakage(MODULE_SOUNDS) or Flaw(path, place, cause, same="sound")


@topic.rule("warning", "That line is never spoken.", "Use a type that Native declares, in the same case.", NATIVE)
def voice_type_unknown(scope: Scope) -> Faults:
    """A line in a race's voice has a `type` that no module declares."""
    for voice in _own_voices(scope):
        document = scope.document(VOICES)
        known = {row.get("name", "") for row in document.root.iterfind("voice_type_declarations/voice_type")}
        for row in voice.iterchildren("voice"):
            if (kind := row.get("type", "")) not in known:
                cause, hint = f'The voice {voice.get("name")} has the type "{kind}".', did_you_mean(kind, known)
                yield scope.gap(VOICES) or Flaw(kind, scope.place(document, row), cause, same=kind, hint=hint)


@topic.rule(
    "warning",
    "The race may be silent, or sound wrong.",
    "Give two numbers near 1, with the smaller one as the minimum.",
    NATIVE,
)
def voice_pitch_invalid(scope: Scope) -> Faults:
    """A pitch multiplier in a race's voice is not a number above 0, or the minimum is greater than the maximum."""
    for voice in _own_voices(scope):
        texts = [voice.get(f"{bound}_pitch_multiplier") for bound in ("min", "max")]
        pitches = [decimal(text) or 0.0 for text in texts if text is not None]
        if not all(pitch > 0 for pitch in pitches) or pitches != sorted(pitches):
            cause = f"The pitch of the voice {voice.get('name')} runs from {texts[0] or 1} to {texts[1] or 1}."
            yield Flaw(voice.get("name", ""), scope.place(scope.document(VOICES), voice), cause, same="pitch")
