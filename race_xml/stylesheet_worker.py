"""Applies other people's stylesheets in a process of its own, which ends itself when one runs away.

libxslt cannot be interrupted, but it lets other threads run, so a watchdog thread can end the process on any system.
This file is run by its path and imports nothing of racekit's.
"""

import marshal
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any, TypeAlias

from lxml import etree

OUT_OF_TIME, OUT_OF_MEMORY = 70, 71
_POLL_SECONDS = 0.02
_WHERE = ("runtime error", "compilation error", "unknown error")

# A processing instruction of this name stands for children of the root: the one with that number, or all of them.
MARK, ALL_NODES, ALL_ELEMENTS = "racekit-kept", "nodes", "elements"
FUNCTIONS = "urn:racekit:worker"

_Node: TypeAlias = etree._Element
Pattern: TypeAlias = tuple[str, dict[str, str]]  # An XPath expression, and its prefixes.
Shortcut: TypeAlias = tuple[bytes, list[Pattern]]  # A stylesheet that writes marks, and what its own templates match.
# The whole document. Or the new children of its root, and for each child its last place (None if new) and its tail.
Update: TypeAlias = tuple[bytes, list[tuple[int | None, str | None]] | None]
Answer: TypeAlias = tuple[bytes, bool, str, int]  # The output and whether it has marks, or an error and its line.


def set_children(parent: _Node, children: list[tuple[_Node, str | None]]) -> None:
    """With their tails. Those already in place are left there: lxml walks the whole of each subtree that it moves."""
    wanted = {child for child, _ in children}
    for child in [child for child in parent if child not in wanted]:
        parent.remove(child)
    previous = None
    for child, tail in children:
        if child.getparent() is not parent or child.getprevious() is not previous:
            parent.insert(0, child) if previous is None else previous.addnext(child)
        child.tail, previous = tail, child


def marked(mark: _Node, children: list[_Node]) -> list[_Node] | None:
    """Which of the root's children a node of the output stands for. None if it is no mark."""
    if not isinstance(mark, etree._ProcessingInstruction) or mark.target != MARK:
        return None
    if mark.text in (ALL_NODES, ALL_ELEMENTS):
        return [child for child in children if mark.text == ALL_NODES or isinstance(child.tag, str)]
    return [children[int(mark.text or "")]]


def _parse(text: bytes) -> _Node:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, collect_ids=False)
    return etree.fromstring(text, parser)


def _updated(root: _Node, update: Update) -> _Node:
    text, places = update
    if places is None:
        return _parse(text)
    old, new = list(root), iter(list(_parse(text)))
    set_children(root, [(next(new) if place is None else old[place], tail) for place, tail in places])
    return root


def _run(stylesheet: bytes, root: _Node, functions: dict[Any, Any] | None = None) -> _Node | None:
    denied = etree.XSLTAccessControl.DENY_ALL
    compiled = etree.XSLT(_parse(stylesheet), access_control=denied, regexp=False, extensions=functions)
    return compiled(root.getroottree()).getroot()


def _run_shortcut(shortcut: Shortcut, root: _Node) -> _Node | None:
    """None if a mark is not a child of the output's root, or two stand for one item."""
    stylesheet, patterns = shortcut
    children = list(root)
    places = {child: str(place) for place, child in enumerate(children)}
    unmatched = set(children)
    for expression, prefixes in patterns:
        for found in root.xpath(expression, namespaces=prefixes):
            node = found if etree.iselement(found) else found.getparent()
            unmatched.difference_update((node, *node.iterancestors()))
    functions = {
        (FUNCTIONS, "place"): lambda context: places[context.context_node],
        (FUNCTIONS, "unmatched"): lambda _, nodes: nodes[0] in unmatched,
    }
    output = _run(stylesheet, root, functions)
    if output is None or output.xpath(f"(/*/*//processing-instruction('{MARK}') | /processing-instruction())[1]"):
        return None
    kept = [child for mark in output.iterchildren(etree.PI) for child in marked(mark, children) or ()]
    return output if len(kept) == len(set(kept)) else None


def _transform(stylesheet: bytes, shortcut: Shortcut | None, root: _Node) -> Answer:
    """Output with no root is empty. Errors come from the stylesheet as it was written, so that their lines are true."""
    with suppress(etree.LxmlError, LookupError, ValueError, TypeError, AttributeError):
        if shortcut and (output := _run_shortcut(shortcut, root)) is not None:
            return etree.tostring(output, encoding="utf-8", with_tail=False), True, "", 0
    etree.clear_error_log()
    try:
        output = _run(stylesheet, root)
    except etree.LxmlError as error:
        line = next((entry.line for entry in error.error_log if entry.line > 0), 1)
        # The log begins with the cause, between lines that only say where. It may end with a dump of the stack.
        causes = (entry.message for entry in error.error_log if not entry.message.startswith(_WHERE))
        return b"", False, next(causes, str(error)).strip().partition("\n")[0] or "unknown error", line
    return b"" if output is None else etree.tostring(output, encoding="utf-8", with_tail=False), False, "", 0


def watch(done: threading.Event, seconds: float, memory: int) -> None:
    deadline = time.process_time() + seconds
    if done.wait(_POLL_SECONDS):
        return
    import psutil

    process = psutil.Process()
    ceiling = process.memory_info().rss + memory  # An earlier, larger document may still hold memory.
    while not done.wait(_POLL_SECONDS):
        if time.process_time() > deadline:
            os._exit(OUT_OF_TIME)
        if process.memory_info().rss > ceiling:
            os._exit(OUT_OF_MEMORY)


def serve() -> None:
    root = etree.Element("empty")
    while request := marshal.load(sys.stdin.buffer):
        stylesheet, shortcut, update, seconds, memory = marshal.loads(request)
        done = threading.Event()
        threading.Thread(target=watch, args=(done, seconds, memory), daemon=True).start()
        root = _updated(root, update)
        answer = _transform(stylesheet, shortcut, root)
        done.set()
        marshal.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
