"""What may serve as the id of a race, a module, a troop or an item, and as a display name."""

import re
import unicodedata

from race_xml.modules import OFFICIAL_IDS
from racekit_common import RacekitError

MAX_CLIP_NAME = 63  # bytes
MAX_SET_ID = 63  # bytes
MAX_ID = 25  # The longest id of an action set adds 38 to the race's.
MONSTER_SUFFIXES = ("", "_child", "_settlement", "_settlement_slow", "_settlement_fast")

_WINDOWS_DEVICE = re.compile("con|prn|aux|nul|(com|lpt)[0-9]")
_NATIVE_IDS = {
    *(f"human{suffix}" for suffix in MONSTER_SUFFIXES), "human_female", "horse", "horse_2", "camel",
    "camel_unmountable", "mule", "mule_unmountable", "cow", "cover_cow", "goose", "chicken", "hog", "sheep", "dog",
    "cat", "hare",
}  # fmt: skip
_NOT_TEXT = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def check_id(race_id: str) -> None:
    """A race's id also names its Monsters, its assets and, by default, its module's folder."""
    if not re.fullmatch("[a-z][a-z0-9_]*", race_id):
        raise RacekitError(
            f'"{race_id}" cannot be a race id.',
            f'Use small letters a to z, digits and _, beginning with a letter, such as "{tidy_id(race_id)}". '
            "The display name may be any text.",
        )
    if len(race_id) > MAX_ID:
        raise RacekitError(
            f'The id "{race_id}" has {len(race_id)} characters.',
            f"Use {MAX_ID} at most: the ids of its action sets contain it, and the game drops those over {MAX_SET_ID}. "
            f'To update a module that is installed, also write module = "{race_id}" under [output].',
        )
    if race_id in _NATIVE_IDS:
        raise RacekitError(
            f'The game already uses the id "{race_id}", and a race of that id would overwrite its data.',
            f'Choose another, such as "my_{race_id}".',
        )
    check_module_id(race_id)


def check_module_id(module_id: str) -> None:
    # The game finds its list of modules on its command line between these marks.
    if not re.fullmatch(r"[A-Za-z][\w-]{0,31}(\.[\w-]{1,31}){0,2}", module_id, re.ASCII) or "_MODULES_" in module_id:
        raise RacekitError(
            f'"{module_id}" cannot be a module id.',
            f'Use up to 32 letters a to z, digits and _, beginning with a letter, such as "{tidy_id(module_id)}".',
        )
    remedy = f'Choose another, such as "my_{module_id.lower()}".'
    if _WINDOWS_DEVICE.fullmatch(module_id.lower().split(".")[0]):
        raise RacekitError(f'Windows keeps the name "{module_id}" for a device, so no folder can have it.', remedy)
    if module_id.lower() in map(str.lower, OFFICIAL_IDS):
        raise RacekitError(f'"{module_id}" is the id of one of the game\'s own modules.', remedy)


def check_object_id(object_id: str, kind: str) -> None:
    """The id of a troop, an item or a culture. References are written Type.id, so it cannot have a dot."""
    if not re.fullmatch(r"[\w-]+", object_id, re.ASCII):
        raise RacekitError(
            f'"{object_id}" cannot be the id of {kind}.',
            f'Use letters a to z, digits and _, such as "{tidy_id(object_id.rpartition(".")[2])}".',
        )


def check_text(text: str, subject: str) -> None:
    if found := _NOT_TEXT.search(text):
        raise RacekitError(
            f"{subject} has the control character U+{ord(found[0]):04X}.", "Write it on one line, as plain text."
        )


def name_from_id(object_id: str) -> str:
    return object_id.replace("_", " ").title()


def tidy_id(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    tidy = re.sub("[^a-z0-9]+", "_", plain).lstrip("0123456789_")[:MAX_ID].rstrip("_")
    return "cave_troll" if not tidy or tidy in _NATIVE_IDS else tidy
