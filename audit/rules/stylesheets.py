"""Stylesheets, which rewrite all that was loaded before them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from audit.action_sets import HUMAN_SET
from audit.loaded import NO_GAME, data_files
from audit.registry import KINDS
from audit.report import Doubt, Faults, Flaw
from audit.rule import CODE, XSLT_TESTS, Scope, Topic
from race_xml import ACTION_SETS, MONSTERS, NOT_READ, SKINS, XSL, Element, LoadStep, Origin, Problem, XmlFile

topic = Topic("modules", "Stylesheets")

_XSL = f"{{{XSL}}}"
_EXPRESSIONS = ("select", "test", "match", "use")
_STRING = re.compile(r""""[^"]*"|'[^']*'""")
_CALL = re.compile(r"(?<![\w.:$-])((?:[\w.-]+:)?[\w.-]+)\s*\(")


def _stylesheets(scope: Scope) -> Iterator[tuple[LoadStep, XmlFile | Problem]]:
    for entry in scope.own_entries:
        if entry.stylesheet:
            yield entry, scope.read(entry.stylesheet, entry.module)


def _reported(scope: Scope, kind: str) -> Faults:
    yield from map(Flaw.of, scope.problems(kind))
    if not scope.game and any(_stylesheets(scope)):
        yield Doubt(NO_GAME)


def _unportable(stylesheet: XmlFile) -> Iterator[tuple[Element, str]]:
    extensions = stylesheet.root.get("extension-element-prefixes", "").split()
    for element in stylesheet.root.iter(etree.Element):
        name = etree.QName(element).localname
        is_xsl = str(element.tag).startswith(_XSL)
        if (is_xsl and name in ("include", "import")) or (element.prefix and name == "script"):
            yield element, f"<{element.prefix}:{name}>"
        elif element.prefix in extensions:
            yield element, f"the extension <{element.prefix}:{name}>"
        for attribute, value in element.items():
            expressions = [value] if is_xsl and attribute in _EXPRESSIONS else re.findall(r"{([^{}]*)}", value)
            for call in _CALL.findall(_STRING.sub("''", " ".join(expressions))):
                if call == "document" or (":" in call and not call.endswith(":node-set")):
                    yield element, f"{call}()"


@topic.rule(
    "warning",
    "It has no effect.",
    "List an XML file of the same name: the game finds a stylesheet by changing that name's extension.",
    CODE,
)
def xslt_unreachable(scope: Scope) -> Faults:
    """A stylesheet never runs.

    Either nothing lists it, or the list names the stylesheet instead of an XML file, or a `.xsl` file of the same name
    is used instead.
    """
    for module in scope.audited:
        used = {entry.stylesheet for entry in module.entries}
        named = {entry.file: entry for entry in module.entries}
        for path in data_files(module, ".xsl", ".xslt") if module.loadable and not module.official else ():
            origin = Origin(module.id, path, 1)
            if path in named:
                fix = f"Name {path.stem}.xml in the row, and add that file with only its root element."
                yield Flaw(path.name, named[path].origin, f"The row names {path.name} itself.", fix)
            elif path.with_suffix(".xsl") in used - {path}:
                yield Flaw(path.name, origin, f"{path.stem}.xsl hides {path.name}.", "Put both into one file.")
            elif path not in used:
                yield Flaw(path.name, origin, f"No entry leads to {path.name}.")
    for problem in scope.problems("xslt-skipped"):
        entry = next(entry for entry in scope.own_entries if entry.stylesheet == problem.origin.file)
        yield scope.gap(entry.id) or replace(Flaw.of(problem), fix="Load the module after the one it edits.")


@topic.rule("error", "The game crashes when it loads that kind of XML.", "Fix the stylesheet at that line.", CODE)
def xslt_fails(scope: Scope) -> Faults:
    """A stylesheet has an error, or never finishes.

    The audit runs stylesheets for race data in a separate process, with no access to files or the network. It stops one
    that takes too much time or memory.
    """
    explained = set()
    for _, file in _stylesheets(scope):
        if isinstance(file, Problem):
            yield Doubt(f"{file.origin.file.name}: {file.message}") if file.kind == NOT_READ else Flaw.of(file)
        elif any(_unportable(file)):
            explained.add(file.path)
    for case in _reported(scope, "xslt-fails"):
        if isinstance(case, Doubt) or case.origin.file not in explained:
            yield case


@topic.rule(
    "error",
    "The game's XSLT processor refuses it and the game crashes, although other tools run it.",
    "Keep to plain XSLT 1.0 in one file. The only extension that works is node-set().",
    XSLT_TESTS,
)
def xslt_not_portable(scope: Scope) -> Faults:
    """A stylesheet uses `document()`, an include, an import, a script, or an extension other than `node-set`."""
    for _, file in _stylesheets(scope):
        if isinstance(file, XmlFile):
            for element, what in _unportable(file):
                yield Flaw(file.path.name, file.origin(element), f"{file.path.name} uses {what}.", same=what)


@topic.rule(
    "error",
    "The game crashes at start-up or on the first spawn.",
    'Add a template that copies all else: match="@*|node()", with xsl:copy and xsl:apply-templates.',
    XSLT_TESTS,
)
def xslt_drops_content(scope: Scope) -> Faults:
    """A stylesheet's output has no root element, or no longer contains the human."""
    yield from _reported(scope, "xslt-drops-content")
    for xml_id, name in ((SKINS, "human"), (MONSTERS, "human"), (ACTION_SETS, HUMAN_SET)):
        entries = [entry for entry, _ in _stylesheets(scope) if entry.id == xml_id]
        if entries and scope.game and name not in scope.items(xml_id):
            document = scope.document(xml_id)
            ran = [origin for origin in document.origins(document.root) if origin.file.suffix.lower() != ".xml"]
            for origin in filter(scope.owns, ran):
                cause = f'After {origin.file.name} there is no {KINDS[xml_id].noun} "{name}".'
                yield Flaw(origin.file.name, origin, cause, same=True)


@topic.rule(
    "note",
    "What it was meant to change stays as it was.",
    "Check its match patterns. It sees earlier modules' XML, never the file beside it.",
    CODE,
)
def xslt_no_effect(scope: Scope) -> Faults:
    """A stylesheet changes nothing.

    If it has only the template that copies everything, as the Modding Kit's empty ones do, this is a remark.
    """
    for case in _reported(scope, "xslt-no-effect"):
        file = scope.read(case.origin.file, case.origin.module) if isinstance(case, Flaw) else None
        if isinstance(case, Flaw) and isinstance(file, XmlFile):
            is_stub = len(file.root.findall(f"{_XSL}template")) <= 1
            yield scope.absence(official=True) or replace(case, severity="remark" if is_stub else None)
        else:
            yield case


@topic.rule(
    "warning",
    "The game moves the id to the end. It then joins sets that have the same first attribute, and they disappear.",
    "Write the id first, and copy the rest with select=\"@*[name() != 'id']\".",
    XSLT_TESTS,
)
def xslt_reorders_id(scope: Scope) -> Faults:
    """A stylesheet for action sets copies a set's `id`, and then sets the `id` again.

    Other XSLT tools keep the id first, so they do not show this fault.
    """
    for entry, file in _stylesheets(scope):
        if entry.id != ACTION_SETS or not isinstance(file, XmlFile):
            continue
        for step in file.root.iter(f"{_XSL}copy-of", f"{_XSL}apply-templates"):
            parent = next(step.iterancestors())
            copies_all = "@*" in step.get("select", "").replace(" ", "").split("|") and not step.get("mode")
            later = (other for other in step.itersiblings(f"{_XSL}attribute") if other.get("name") == "id")
            for again in later if copies_all and parent.tag != "action" else ():
                cause = "The stylesheet copies all of a set's attributes, then sets its id again."
                yield Flaw(file.path.name, file.origin(again), cause)
