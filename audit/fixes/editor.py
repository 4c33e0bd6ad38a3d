"""Editing an XML file as text, so that all but the edit stays as its author saved it."""

import codecs
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from race_xml import Element, read_xml
from racekit_common import read_file, write_file

# The mark itself is kept as the text's first character. UTF-32's begins with UTF-16's, so it comes first.
_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|<![^<>]*|<(?P<close>/?)(?:[^>"']+|"[^"]*"|'[^']*')*+>""", re.DOTALL
)
_ATTRIBUTE = re.compile(r"""\s([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})


@dataclass(frozen=True)
class NewElement:
    tag: str
    attributes: Mapping[str, str]
    children: Sequence["NewElement"] = ()


@dataclass
class _Span:
    start: int
    head_end: int  # After the start tag.
    end_tag: int | None = None  # Where that begins. None for `<a/>`.
    end: int = 0


def encoding_of(content: bytes) -> str:
    return next((name for mark, name in _ENCODINGS if content.startswith(mark)), "utf-8")


class Editor:
    """Find elements in `root`, and ask for edits. `root` stays as it was read."""

    def __init__(self, path: Path) -> None:
        content = read_file(path)
        self._encoding = encoding_of(content)
        self._text = content.decode(self._encoding)
        self.root = read_xml(path).root
        self._spans = dict(zip(self.root.iter(etree.Element), _spans(self._text), strict=True))
        first_break = re.search(r"\r\n|\n|\r", self._text)
        self._newline = first_break[0] if first_break else "\n"
        self._edits: dict[tuple[int, int], str] = {}
        self._appended: dict[Element, list[NewElement]] = {}

    def find(self, tag: str, **attributes: str) -> list[Element]:
        """The root's children with this name and these values."""
        return [child for child in self.root.iterchildren(tag) if attributes.items() <= set(child.items())]

    def set_attribute(self, element: Element, name: str, value: str) -> None:
        """Change a value that is there."""
        span = self._spans[element]
        found = next(found for found in _ATTRIBUTE.finditer(self._text, span.start, span.head_end) if found[1] == name)
        self._edits[found.span(2)] = _quoted(value, found[2][0])

    def rename(self, element: Element, tag: str) -> None:
        span, size = self._spans[element], len(str(element.tag))
        for start in filter(None, (span.start + 1, span.end_tag and span.end_tag + 2)):
            self._edits[start, start + size] = tag

    def remove(self, element: Element) -> None:
        self._cut(self._spans[element].start, self._spans[element].end)

    def _cut(self, start: int, end: int) -> None:
        """Take the text out, with its line if it has one to itself."""
        indent = self._indent_at(start)
        rest = re.compile(r"[ \t]*(?:\r\n|\n|\r)").match(self._text, end)
        self._edits[(start - len(indent), rest.end()) if rest and indent is not None else (start, end)] = ""

    def close_after(self, element: Element, sibling: Element) -> None:
        """Move its end tag down, so that the siblings up to this one are inside it."""
        span, end = self._spans[element], self._spans[sibling].end
        if span.end_tag is None:
            self._edits[len(self._text[: span.head_end - 2].rstrip()), span.head_end] = ">"
        else:
            self._cut(span.end_tag, span.end)
        self._edits[end, end] = f"{self._newline}{self._indent_of(element) or ''}</{element.tag!s}>"

    def append(self, parent: Element, children: Iterable[NewElement]) -> None:
        self._appended.setdefault(parent, []).extend(children)

    def content(self) -> bytes:
        edits = [*self._edits.items(), *(self._appending(*pair) for pair in self._appended.items() if pair[1])]
        pieces, position = [], 0
        for (start, end), text in sorted(edits):
            pieces += [self._text[position:start], text]
            position = max(position, end)
        return "".join([*pieces, self._text[position:]]).encode(self._encoding)

    def _appending(self, parent: Element, children: list[NewElement]) -> tuple[tuple[int, int], str]:
        span, outer, step = self._spans[parent], self._indent_of(parent) or "", self._step()
        siblings = (self._indent_of(child) for child in parent.iterchildren(etree.Element, reversed=True))
        inner = next((indent for indent in siblings if indent is not None), outer + step)
        lines = "".join(line + self._newline for child in children for line in _lines(child, inner, step))
        if span.end_tag is None:
            slash = len(self._text[: span.head_end - 2].rstrip())
            return (slash, span.head_end), f">{self._newline}{lines}{outer}</{parent.tag!s}>"
        indent = self._indent_at(span.end_tag)
        if indent is None:
            return (span.end_tag, span.end_tag), f"{self._newline}{lines}{outer}"
        return (span.end_tag - len(indent),) * 2, lines

    def _step(self) -> str:
        """One level of the file's indentation."""
        for element in self.root.iterdescendants(etree.Element):
            inner, outer = self._indent_of(element), self._indent_of(next(element.iterancestors())) or ""
            if inner and inner.startswith(outer) and inner != outer:
                return "\t" if "\t" in inner else inner.removeprefix(outer)
        return "\t"

    def _indent_of(self, element: Element) -> str | None:
        return self._indent_at(self._spans[element].start)

    def _indent_at(self, position: int) -> str | None:
        """The blanks before this place, if nothing else precedes it on its line."""
        start = position
        while start and self._text[start - 1] in " \t":
            start -= 1
        return self._text[start:position] if not start or self._text[start - 1] in "\r\n" else None


def _spans(text: str) -> list[_Span]:
    """Of every element of a well-formed file, in document order."""
    spans: list[_Span] = []
    unclosed: list[_Span] = []
    for found in _MARKUP.finditer(text):
        if found["close"]:
            span = unclosed.pop()
            span.end_tag, span.end = found.span()
        elif found["close"] is not None:
            spans.append(_Span(*found.span(), end=found.end()))
            if not found[0].endswith("/>"):
                unclosed.append(spans[-1])
    return spans


def _quoted(value: str, quote: str = '"') -> str:
    return quote + value.translate(_ESCAPES).replace(quote, f"&#{ord(quote)};") + quote


def _lines(element: NewElement, indent: str, step: str) -> list[str]:
    head = "".join([element.tag, *(f" {name}={_quoted(value)}" for name, value in element.attributes.items())])
    if not element.children:
        return [f"{indent}<{head} />"]
    inside = [line for child in element.children for line in _lines(child, indent + step, step)]
    return [f"{indent}<{head}>", *inside, f"{indent}</{element.tag}>"]


class Workspace:
    """The files that one round of fixes edits."""

    def __init__(self) -> None:
        self._editors: dict[Path, Editor] = {}
        self._done: set[object] = set()
        self._created = False

    def edit(self, path: Path) -> Editor:
        if path not in self._editors:
            self._editors[path] = Editor(path)
        return self._editors[path]

    def create(self, path: Path, root: str, attributes: str = "") -> Editor:
        """A file with only its root, unless an earlier fix of this round made it."""
        if path not in self._editors:
            write_file(path, f'<?xml version="1.0" encoding="utf-8"?>\n<{root}{attributes}>\n</{root}>\n'.encode())
            self._created = True
        return self.edit(path)

    def first(self, *change: object) -> bool:
        """Whether this is the first fix of the round to want this change. The rest wait for the next round."""
        new = change not in self._done
        self._done.add(change)
        return new

    def save(self) -> bool:
        """Whether anything changed."""
        contents = {path: editor.content() for path, editor in self._editors.items()}
        changed = [path for path, content in contents.items() if content != read_file(path)]
        for path in changed:
            write_file(path, contents[path])
        return self._created or bool(changed)
