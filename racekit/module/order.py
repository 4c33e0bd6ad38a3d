"""The races of a module, in the order by which saved games know them."""

from contextlib import suppress
from pathlib import Path

from race_xml import XmlError, find_path, read_xml
from racekit.module.record import read_record
from racekit_common import file_hash

_SKINS = ("ModuleData/skins.xml", "ModuleData/skins.xslt")


def races_in(folder: Path) -> tuple[str, ...]:
    """As its files have them, even if they were edited or came from a zip. Failing that, as its record has them."""
    record = read_record(folder)
    files = {name: file for name in _SKINS if (file := find_path(folder, name)) and file.is_file()}
    if not (record and all(record.files.get(name) == file_hash(file) for name, file in files.items())):
        for file in files.values() if find_path(folder, "SubModule.xml") else ():
            with suppress(XmlError):
                ids = (race.get("id", "") for race in read_xml(file, folder.name).root.iter("race"))
                if found := tuple(dict.fromkeys(id for id in ids if id and "{" not in id)):
                    return found + tuple(id for id in (record.races if record else ()) if id not in found)
    return record.races if record else ()
