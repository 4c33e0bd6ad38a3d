"""The archive that mod sites expect: the module's folder, to be unpacked into Modules."""

import io
import zipfile
from pathlib import Path

from racekit.module.record import files_in
from racekit_common import file_errors, require_replaceable, write_file

_MARK = b"racekit"


@file_errors()
def write_archive(module: Path, force: bool) -> Path:
    path = module.with_name(f"{module.name}.zip")
    require_replaceable(path, force, lambda old: old.read_bytes().endswith(_MARK))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.comment = _MARK
        # Without racekit.json, or a player's own race of this id would be installed over it.
        for name, file in files_in(module).items():
            entry = zipfile.ZipInfo(f"{module.name}/{name}")  # with a fixed date, so that the bytes repeat
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)
    write_file(path, content.getvalue())
    return path
