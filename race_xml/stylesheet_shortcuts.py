"""Rewrites a stylesheet so that it writes a mark for each child of the root that it would only copy.

Nearly every stylesheet changes or adds a few items and copies the rest. With 50 mods, that copying is most of an audit.
The stylesheet still sees the whole document, so it adds and changes the same things.
"""

import re
from collections.abc import Iterator

from lxml import etree

from race_xml.files import Element, parse_xml
from race_xml.stylesheet_worker import ALL_ELEMENTS, ALL_NODES, FUNCTIONS, MARK, Pattern, Shortcut
from race_xml.xslt import XSL, choose, xsl

_XSL = f"{{{XSL}}}"
_ROOT = "racekit.root"
# What is written inside these does not go straight to the output, where a mark must be.
_CAPTURING = [
    f"{_XSL}{name}"
    for name in ("variable", "param", "with-param", "attribute", "comment", "processing-instruction", "message")
]
_EVERY_NODE = ({"@*", "node()"}, {"@*", "*", "text()", "comment()", "processing-instruction()"})
_BLANK_TEXT = "//text()[not(normalize-space())]"
_TOKEN = re.compile(r""""[^"]*"|'[^']*'|[][()|]""")
_BY_NAME = re.compile(r"""[\w.-]+\[\s*@[\w.-]+\s*=\s*("[^"]*"|'[^']*')\s*](/|$)""")
_Route = tuple[str, str]  # A way into templates: ("mode", NAME) or ("name", NAME).
_NO_MODE: _Route = ("mode", "")


def strips_space(stylesheet: Element) -> bool:
    return stylesheet.find(f"{_XSL}strip-space") is not None


def shortcut_of(text: bytes) -> Shortcut | None:
    """None if the stylesheet copies in no way that is known here."""
    stylesheet = parse_xml(text, keep_blanks=True)
    templates = stylesheet.findall(f"{_XSL}template")
    captured = _captured_routes(stylesheet, templates)
    direct = [template for template in templates if captured.isdisjoint(_routes_into(template))]
    # After xsl:strip-space, a copy differs from the document's own item.
    copies = [] if strips_space(stylesheet) else [step for each in direct for step in each.iter(f"{_XSL}copy-of")]
    marked = [_mark_copy(step) for step in copies if next(step.iterancestors(*_CAPTURING), None) is None]
    patterns = None if _NO_MODE in captured else _patterns_beside_identity(templates)
    if patterns is not None:
        patterns += [(_BLANK_TEXT, {})] if strips_space(stylesheet) else []
        stylesheet.append(_own("template", _mark_item(), match="/*/*[racekit:unmatched(.)]", priority="1000000"))
    elif not any(marked):
        return None
    stylesheet.append(xsl("variable", name=_ROOT, select="/*"))
    return etree.tostring(stylesheet), patterns or []


def _own(instruction: str, *children: Element, **attributes: str) -> Element:
    """An instruction that can call the worker's functions."""
    element = etree.Element(f"{_XSL}{instruction}", attributes, {"racekit": FUNCTIONS})
    element.extend(children)
    return element


def _mark(select: str) -> Element:
    return xsl("processing-instruction", _own("value-of", select=select), name=MARK)


def _mark_item() -> Element:
    return _mark("racekit:place()")


def _mark_copy(step: Element) -> bool:
    """Make an xsl:copy-of write a mark when what it copies is one child of the root, or all of them."""
    parts = _alternatives(step.get("select", ""))
    attributes = [xsl("copy-of", select="@*")] if "@*" in parts else []
    if parts == {"."}:
        test, marks = f"self::* and count(.. | ${_ROOT}) = 1", [_mark_item()]
    elif parts - {"@*"} == {"node()"}:
        test, marks = f"count(. | ${_ROOT}) = 1 and not(text())", [*attributes, _mark(f"'{ALL_NODES}'")]
    elif parts - {"@*"} == {"*"}:
        test, marks = f"count(. | ${_ROOT}) = 1", [*attributes, _mark(f"'{ALL_ELEMENTS}'")]
    else:
        return False
    choice = choose(test, marks, [xsl("copy-of", select=step.attrib["select"])])
    choice.tail = step.tail
    next(step.iterancestors()).replace(step, choice)
    return True


def _patterns_beside_identity(templates: list[Element]) -> list[Pattern] | None:
    """All that the other templates match, as XPath. None unless there is a template that copies everything else."""
    usual = [template for template in templates if _NO_MODE in _routes_into(template)]
    others = [template for template in usual if not _is_identity(template)]
    if len(others) == len(usual):
        return None
    return [
        (_xpath_of(part), {name: uri for name, uri in template.nsmap.items() if name})
        for template in others
        for part in _alternatives(template.attrib["match"])
    ]


def _xpath_of(pattern: str) -> str:
    """libxml2 searches several times faster by `descendant::`, which means the same unless a test counts places."""
    return (
        pattern if pattern.startswith("/") else f"/descendant::{pattern}" if _BY_NAME.match(pattern) else f"//{pattern}"
    )


def _is_identity(template: Element) -> bool:
    steps = list(template.iterdescendants(etree.Element))
    if _alternatives(template.attrib["match"]) not in _EVERY_NODE or "".join(template.xpath(".//text()")).strip():
        return False
    if not steps or steps[0].tag != f"{_XSL}copy" or steps[0].attrib or template.xpath("ancestor::*/@xml:space"):
        return False
    if any(step.getparent() is not steps[0] or set(step.attrib) - {"select"} for step in steps[1:]):
        return False
    found = [(str(step.tag).removeprefix(_XSL), _alternatives(step.get("select", "node()"))) for step in steps[1:]]
    return not template.xpath(".//@xml:space") and found in (
        *([("apply-templates", nodes)] for nodes in _EVERY_NODE),
        *([(first, {"@*"}), ("apply-templates", {"node()"})] for first in ("apply-templates", "copy-of")),
    )


def _alternatives(expression: str) -> set[str]:
    """The parts between its outermost bars."""
    cuts, depth = [-1], 0
    for token in _TOKEN.finditer(expression):
        depth += (token[0] in ("(", "[")) - (token[0] in (")", "]"))
        cuts += [token.start()] if token[0] == "|" and not depth else []
    return {expression[start + 1 : end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)}


def _captured_routes(stylesheet: Element, templates: list[Element]) -> set[_Route]:
    """Those by which templates may be run for a variable's value or the like."""
    outside = (part for part in stylesheet.iterchildren(etree.Element) if part.tag != f"{_XSL}template")
    waiting = [*outside, *stylesheet.iter(*_CAPTURING)]
    by_route: dict[_Route, list[Element]] = {}
    for template in templates:
        for route in _routes_into(template):
            by_route.setdefault(route, []).append(template)
    captured: set[_Route] = set()
    while waiting:
        for route in set(_routes_from(waiting.pop())) - captured:
            captured.add(route)
            waiting += by_route.get(route, [])
    return captured


def _routes_into(template: Element) -> list[_Route]:
    by_match = [_route("mode", template)] if "match" in template.attrib else []
    return by_match + ([_route("name", template)] if "name" in template.attrib else [])


def _routes_from(element: Element) -> Iterator[_Route]:
    for step in element.iter(f"{_XSL}apply-templates", f"{_XSL}apply-imports", f"{_XSL}call-template"):
        yield _route("name" if step.tag == f"{_XSL}call-template" else "mode", step)


def _route(attribute: str, element: Element) -> _Route:
    """Two prefixes can mean one namespace, so the prefix is left out."""
    return attribute, element.get(attribute, "").strip().rpartition(":")[2]
