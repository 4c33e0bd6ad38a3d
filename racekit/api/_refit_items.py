"""The list of items that `refit` keeps. It grows with each run, and what the user changed in it stays."""

import re
from pathlib import Path

import xxhash
from lxml import etree

from audit import Editor, NewElement, encoding_of
from race_xml import XmlError, serialise
from racekit_common import RacekitError, listed

# The comment holds a digest of each item as it was written, by which an edited one is told.
_COMMENT = re.compile(r"<!-- Written by racekit refit\. ([0-9a-f ]*)-->")


def items_added_to(path: Path, new: etree._Element, force: bool) -> tuple[bytes, list[str]]:
    """The file's content with the items of `new` in it, and notes."""
    editor = _editor(path, force)
    if editor is None:
        new.insert(0, etree.Comment(_comment({_digest(item) for item in new})))
        return serialise(new), []
    encoding = encoding_of(editor.content())
    comment = _COMMENT.search(editor.content().decode(encoding))
    written = set(comment[1].split() if comment else ())
    edited = []
    for item in new:
        there = editor.find("Item", id=item.attrib["id"])
        digests = set(map(_digest, there))
        if _digest(item) in digests:
            written |= {_digest(item)}
        elif digests <= written:
            for old in there:
                editor.remove(old)
            editor.append(editor.root, [_to_add(item)])
            written = written - digests | {_digest(item)}
        elif _digest(item) not in written:
            edited.append(item.attrib["id"])
    text = _COMMENT.sub(f"<!--{_comment(written)}-->", editor.content().decode(encoding), count=1)
    note = f"{path.name} keeps your version of {listed(edited)}. To get a new one, delete the item and refit again."
    return text.encode(encoding), [note] * bool(edited)


def _editor(path: Path, force: bool) -> Editor | None:
    """None when the list is to start empty."""
    if not path.exists():
        return None
    try:
        editor = Editor(path)
        if editor.root.tag == "Items":
            return editor
        cause = "It is not a list of items."
    except XmlError as error:
        cause = f"Line {error.problem.origin.line}: {error.problem.message}"
    except UnicodeDecodeError:
        cause = "It is not UTF-8 text."
    if force:
        return None
    raise RacekitError(
        f"No item can be added to {path}. {cause}", "Correct it, name another output, or pass --force to replace it."
    )


def _comment(digests: set[str]) -> str:
    return " ".join([" Written by racekit refit.", *sorted(digests), ""])


def _digest(item: etree._Element) -> str:
    """It is the same however the item is indented, and differs once a comment is put in it."""
    nodes = [(str(one.tag) if isinstance(one.tag, str) else "", sorted(one.items())) for one in item.iter()]
    return xxhash.xxh32_hexdigest(repr(nodes).encode())


def _to_add(element: etree._Element) -> NewElement:
    return NewElement(str(element.tag), dict(element.items()), tuple(map(_to_add, element.iterchildren(etree.Element))))
