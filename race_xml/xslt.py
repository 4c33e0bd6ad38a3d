"""Building stylesheets that give the same result in lxml and in the game's .NET processor.

They are built as trees, so that users' text stays text. Each attribute is written once, with `id` first: .NET moves an
attribute that is set twice to the end, and the game pools action sets by their first attribute.
"""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lxml import etree

from race_xml.files import Element
from racekit_common import RacekitError

XSL = "http://www.w3.org/1999/XSL/Transform"
_NAMESPACES = {"xsl": XSL, "exsl": "http://exslt.org/common"}


@dataclass(frozen=True)
class Computed:
    """An attribute's value as an XPath expression. If `when` is false, the attribute stays as it was."""

    select: str
    when: str | None = None


Attributes = Mapping[str, str | Computed | None]  # None removes one.


@dataclass(frozen=True)
class Additions:
    """What a stylesheet puts at the end of the root, and the templates and variables which that needs."""

    steps: list[Element]
    declarations: list[Element]


def node(tag: str, /, *children: Element, **attributes: str) -> Element:
    element = etree.Element(tag, attributes)
    element.extend(children)
    return element


def xsl(instruction: str, /, *children: Element, **attributes: str) -> Element:
    return node(f"{{{XSL}}}{instruction}", *children, **attributes)


def literal(element: Element) -> Element:
    """An element to be written as it is. In a stylesheet, braces would start an expression."""
    element = copy.deepcopy(element)
    for part in element.iter():
        part.attrib.update({name: text.replace("{", "{{").replace("}", "}}") for name, text in part.items()})
    return element


def quoted(text: str) -> str:
    """An XPath expression for any text."""
    return f"'{text}'" if "'" not in text else "concat('" + "', \"'\", '".join(text.split("'")) + "')"


def one_of(expression: str, words: Iterable[str]) -> str:
    """An XPath test. The words have no spaces."""
    return f"contains({quoted(' '.join(['', *words, '']))}, concat(' ', {expression}, ' '))"


def rounded(expression: str, places: int = 4) -> str:
    """The two processors print numbers differently, and break ties differently in format-number."""
    return (
        f"format-number(round(({expression}) * {10**places}) div {10**places}, '0{'.' * bool(places)}{'#' * places}')"
    )


def number(value: float) -> str:
    """A number with no exponent, which XPath does not know."""
    return f"{round(value, 6) + 0.0:.6f}".rstrip("0").rstrip(".")


def attribute(name: str, value: str | Computed) -> Element:
    if isinstance(value, str):
        element = xsl("attribute", name=name)
        element.text = value or None
        return element
    element = xsl("attribute", xsl("value-of", select=value.select), name=name)
    return choose(value.when, [element], [xsl("copy-of", select=f"@{name}")]) if value.when else element


def choose(test: str, then: Iterable[Element], otherwise: Iterable[Element]) -> Element:
    return xsl("choose", xsl("when", *then, test=test), xsl("otherwise", *otherwise))


def changed_copy(attributes: Attributes, *children: Element) -> Element:
    """A copy of the current element with these attributes first, then its others, and with only these children."""
    changes = [attribute(name, value) for name, value in attributes.items() if value is not None]
    others = f"@*[not({one_of('name()', attributes)})]" if attributes else "@*"
    return xsl("copy", *changes, xsl("copy-of", select=others), *children)


def apply(mode: str, select: str = "*") -> Element:
    return xsl("apply-templates", select=select, mode=mode)


def template(match: str, mode: str, *body: Element) -> Element:
    return xsl("template", *body, match=match, mode=mode)


def copy_the_rest(mode: str) -> Element:
    return template("*", mode, xsl("copy-of", select="."))


def descend(match: str, mode: str) -> Element:
    """A template that keeps these elements and gives their children to the mode's other templates."""
    return template(match, mode, changed_copy({}, apply(mode)))


def reworked(steps: Iterable[Element], mode: str) -> Element:
    """A step that gives what these steps write to a mode's templates, and writes their result in its place."""
    made = xsl("variable", *steps, name=f"{mode}.made")
    return xsl("for-each", made, apply(mode, f"exsl:node-set(${mode}.made)/*"), select=".")


def require(select: str, what: str) -> Element:
    """Without this, a race whose source has gone would be silently absent."""
    message = xsl("message", terminate="yes")
    message.text = f"racekit needs {what}, which the game's XML does not have"
    return xsl("if", message, test=f"not({select})")


def table(name: str, rows: Mapping[str, str]) -> list[Element]:
    """Declare a table for `look_up`. A key finds a row at once, where a template a row would try them all."""
    return [
        xsl("variable", *(literal(node("row", old=old, new=rows[old])) for old in sorted(rows)), name=f"{name}.rows"),
        xsl("variable", name=name, select=f"exsl:node-set(${name}.rows)"),
    ]


def look_up(name: str, variable: str) -> Element:
    """Write the table's text for a variable's value, or nothing."""
    return xsl("for-each", xsl("value-of", select=f"key('row', ${variable})/@new"), select=f"${name}")


def stylesheet(parts: Iterable[Additions], existing: Element | None = None) -> Element:
    """A stylesheet that keeps the root's children, or gives them to the instruction `existing`, and then adds more."""
    parts = list(parts)
    keep = xsl("copy-of", select="node()") if existing is None else existing
    root = etree.Element(f"{{{XSL}}}stylesheet", {"version": "1.0", "exclude-result-prefixes": "exsl"}, _NAMESPACES)
    root.append(xsl("key", name="row", match="row", use="@old"))
    root.append(xsl("template", changed_copy({}, keep, *(step for p in parts for step in p.steps)), match="/*"))
    root.extend(declaration for part in parts for declaration in part.declarations)
    return root


def added_by(own_stylesheet: Element, document: Element) -> Element:
    """Run one of racekit's stylesheets on a document, and give a root that holds only what it added."""
    try:
        transform = etree.XSLT(own_stylesheet, access_control=etree.XSLTAccessControl.DENY_ALL, regexp=False)
        output = transform(document.getroottree()).getroot()
    except etree.XSLTApplyError as error:
        raise RacekitError(
            f"{str(error).strip()}.", "Let the store verify the game's files, or name another install with --game."
        ) from error
    del output[: len(document)]
    output.attrib.clear()
    etree.strip_tags(output, etree.Comment)
    etree.cleanup_namespaces(output)
    return output


def serialise(root: Element) -> bytes:
    etree.indent(root)
    return b'<?xml version="1.0" encoding="utf-8"?>\n' + etree.tostring(root, encoding="utf-8") + b"\n"
