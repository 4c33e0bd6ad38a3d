"""Copies of the XML that racekit wrote into a module, so that an edit can be shown against them. They may be lost."""

import io
import os
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import xxhash

from racekit.module.record import read_record
from racekit_common import RacekitError, file_hash, resolved, write_file

XML_SUFFIXES = (".xml", ".xslt", ".mbproj")


@dataclass(frozen=True)
class Originals:
    cache: Path
    module: Path

    def keep(self, files: Mapping[str, Path], hashes: Mapping[str, str]) -> None:
        content = io.BytesIO()
        with suppress(RacekitError, OSError):
            with zipfile.ZipFile(content, "w") as archive:
                for digest, file in {hashes[n]: file for n, file in files.items() if n.endswith(XML_SUFFIXES)}.items():
                    archive.writestr(zipfile.ZipInfo(digest), file.read_bytes(), zipfile.ZIP_DEFLATED, 1)
            write_file(self._file, content.getvalue())

    def recover(self, build: Path) -> None:
        """If the copies are lost, take them from the build that was installed, before it is built again."""
        record = None if self._file.exists() else read_record(self.module)
        if record:
            files = {name: build / name for name in record.files if name.endswith(XML_SUFFIXES)}
            same = {
                name: file for name, file in files.items() if file.is_file() and file_hash(file) == record.files[name]
            }
            if same:
                self.keep(same, record.files)

    def find(self, digest: str) -> bytes | None:
        with suppress(OSError, KeyError, zipfile.BadZipFile, zlib.error), zipfile.ZipFile(self._file) as archive:
            return archive.read(digest)
        return None

    @property
    def _file(self) -> Path:
        return self.cache / f"{xxhash.xxh3_64_hexdigest(os.fsencode(resolved(self.module)))}.originals"
