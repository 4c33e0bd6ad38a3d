"""One XML file, read as the game reads it, and the place of each of its elements."""

import codecs
import os
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from racekit_common import RacekitError

Element: TypeAlias = etree._Element

MOST_XML_BYTES = 50_000_000
NOT_READ = "xml-not-read"  # The kind of problem of a file that racekit does not read, although the game may.
LFS_POINTER = b"version https://git-lfs"  # How the text begins that Git leaves in place of a large file.
_MOST_NODES = 2_000_000  # elements and attributes, of which each takes up to 300 bytes in every copy of a document

# The parser's words for the commonest slips mean nothing to an artist.
_SLIPS = {
    ("xmlParseEntityRef", "EntityRef"): "it has a bare &, which must be written &amp;",
    ("XML declaration allowed only",): "<?xml ...?> may stand only at its very start, with nothing before it",
    ("StartTag: invalid element name",): "it has a < that starts no element",
}
# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_WIDE_ENCODINGS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_MARKUP = re.compile(rb"<(?:!--.*?-->|!\[CDATA\[.*?]]>|\?.*?\?>|([^/!]))", re.DOTALL)
_ATTRIBUTE = re.compile(rb"""\s+([^\s=>]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_TAG_NAME = re.compile(rb"<[^\s/>]+")


@dataclass(frozen=True)
class Origin:
    module: str
    file: Path
    line: int


@dataclass(frozen=True)
class Problem:
    """Something that stops or misleads the game while it loads. racekit records it and reads on."""

    kind: str
    message: str
    origin: Origin


class XmlError(RacekitError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(
            f"{problem.origin.file}:{problem.origin.line}: {problem.message}",
            "Repair that file. If it is one of the game's, let the store verify the game's files.",
        )
        self.problem = problem


class XmlFile:
    """A parsed file. It knows where its elements stood even after they have moved into a merged document.

    Lines are found in the text, on request: lxml gives the line on which a start tag ends, and none past 65,535.
    """

    def __init__(self, path: Path, module: str, text: bytes, root: Element) -> None:
        self.path = path
        self.module = module
        self.text = text  # UTF-8
        self.root = root
        self.elements = list(root.iter(etree.Element))

    def origin(self, element: Element, attribute: str | None = None) -> Origin:
        """The line on which the element begins, or that of one of its attributes."""
        start = self._starts[element]
        name = _TAG_NAME.match(self.text, start)
        position = name.end() if name else start
        while attribute and (found := _ATTRIBUTE.match(self.text, position)):
            if found[1] == attribute.encode():
                start = found.start(1)
                break
            position = found.end()
        return Origin(self.module, self.path, bisect_left(self._line_ends, start) + 1)

    @cached_property
    def _starts(self) -> dict[Element, int]:
        offsets = (found.start() for found in _MARKUP.finditer(self.text) if found.lastindex)
        return dict(zip(self.elements, offsets, strict=False))

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer(b"\n" if b"\n" in self.text else b"\r", self.text)]


def parse_xml(text: bytes, *, keep_blanks: bool = False) -> Element:
    """Parse UTF-8, whatever the declaration says. Entities are not expanded and nothing is fetched."""
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, remove_blank_text=not keep_blanks, collect_ids=False
    )
    return etree.fromstring(text, parser)


def read_xml(path: Path, module: str = "") -> XmlFile:
    """Read a file as UTF-8 unless a byte order mark says otherwise, as the game does."""

    def malformed(message: str, line: int = 1) -> XmlError:
        return XmlError(Problem("xml-malformed", message, Origin(module, path, line)))

    def declined(message: str) -> XmlError:
        return XmlError(Problem(NOT_READ, message, Origin(module, path, 1)))

    try:
        if path.stat().st_size > MOST_XML_BYTES:
            raise declined(f"The file is over {MOST_XML_BYTES // 1_000_000} MB, which is too large to check.")
        text = _as_utf8(path.read_bytes())
        if not text.strip():
            raise malformed("The file is empty.")
        if text.startswith(LFS_POINTER):
            raise malformed("The file is only a Git LFS pointer. Run `git lfs pull` to fetch the real one.")
        if len(text) > 4 * _MOST_NODES and text.count(b"<") - text.count(b"</") + text.count(b"=") > _MOST_NODES:
            raise declined(f"The file has over {_MOST_NODES:,} elements and attributes, the most that racekit reads.")
        root = parse_xml(text)
    except OSError as error:
        raise declined(f"The file cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise malformed(f"The file is not in {error.encoding.upper()}. Save it as UTF-8.", line) from error
    except etree.XMLSyntaxError as error:
        slip = next((words for start, words in _SLIPS.items() if error.msg.startswith(start)), error.msg)
        raise malformed(f"The XML is not well-formed: {slip}.", error.lineno or 1) from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise declined("The file declares entities, which racekit does not expand.")
    if root.text and root.text.isspace():
        root.text = None
    return XmlFile(path, module, text, root)


def _as_utf8(content: bytes) -> bytes:
    encoding = next((name for marks, name in _WIDE_ENCODINGS if content.startswith(marks)), "utf-8")
    if encoding == "utf-8" and b"\0" in content[:4]:
        raise UnicodeDecodeError(encoding, content, 0, 1, "wide text with no byte order mark")
    if encoding == "utf-8" and (plain := content.removeprefix(codecs.BOM_UTF8)).isascii():
        return plain
    return content.decode(encoding).removeprefix("\ufeff").encode()


class Folder:
    """Finds paths under a folder as Windows does: in any letter case, with either slash."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._listings: dict[Path, dict[str, str]] = {}

    def find(self, relative: str) -> Path | None:
        path = self.path
        for part in re.split(r"[\\/]", relative):
            if part == "..":
                path = path.parent
            elif part not in ("", "."):
                names = self._listing(path)
                name = names.get(part) or names.get(part.lower())
                if name is None:
                    return None
                path /= name
        return path

    def find_file(self, relative: str) -> Path | None:
        path = self.find(relative)
        return path if path and path.is_file() else None

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            names = list_names(folder)
            self._listings[folder] = {name.lower(): name for name in names} | {name: name for name in names}
        return self._listings[folder]


def find_path(folder: Path, relative: str) -> Path | None:
    return Folder(folder).find(relative)


def list_names(folder: Path) -> list[str]:
    """The names in a folder, in the order of a Windows disk. None if it is no folder or may not be read."""
    try:
        return sorted(os.listdir(folder), key=lambda name: (name.upper(), name))  # noqa: PTH208
    except OSError:
        return []
