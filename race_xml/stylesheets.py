"""Running a module's stylesheet on a document, with no access to files and within limits."""

import atexit
import marshal
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from lxml import etree

from race_xml import stylesheet_worker
from race_xml.files import Element, Origin, Problem, XmlError, XmlFile, parse_xml
from race_xml.stylesheet_shortcuts import shortcut_of, strips_space
from race_xml.stylesheet_worker import Answer, Update, marked
from race_xml.xslt import XSL

# Copying a document through templates takes about 0.05 s and 40 MB for each of its megabytes.
SECONDS, SECONDS_PER_MB = 4.0, 0.5
MEMORY_MB, MEMORY_MB_PER_MB = 600, 80
_WITH_BLANKS = "*[.//text()[not(normalize-space())]]"


@dataclass(frozen=True)
class Output:
    root: Element  # With marks in place of the children that were only copied.
    children: list[tuple[Element, str | None]]  # With their tails. One that was only copied is the document's own.


@dataclass
class _Worker:
    """It keeps the last document, so that the next stylesheet's request needs only the children that have changed."""

    process: "subprocess.Popen[bytes]"
    root: Element | None = None
    head: object = None
    children: dict[Element, tuple[int, int]] = field(default_factory=dict)  # The place and the bytes of each.

    def update(self, root: Element, changed: set[Element]) -> Update:
        head = root.tag, root.items(), root.nsmap, root.text
        known = self.children if root is self.root and head == self.head else {}
        sent, places, self.children = [], [], {}
        for place, child in enumerate(root):
            last, size = (None, 0) if child in changed else known.get(child, (None, 0))
            if known and last is None:
                sent.append(etree.tostring(child, encoding="utf-8", with_tail=False))
                size = len(sent[-1])
            places.append((last, child.tail))
            self.children[child] = place, size
        self.root, self.head = root, head
        if known:
            return b"".join([b"<new>", *sent, b"</new>"]), places
        whole = etree.tostring(root, encoding="utf-8")
        self.children = {child: (place, len(whole) // len(places)) for child, (place, _) in self.children.items()}
        return whole, None


_lock = threading.Lock()
_workers: dict[int, _Worker] = {}  # By process id, so that a forked process starts its own.


def apply_stylesheet(stylesheet: XmlFile, root: Element, changed: set[Element]) -> Output:
    """Raises XmlError. `changed` has the root's children that were changed since the last call, and is emptied."""

    def failure(message: str, line: int = 1, kind: str = "xslt-fails") -> XmlError:
        return XmlError(Problem(kind, message, Origin(stylesheet.module, stylesheet.path, line)))

    # lxml would read these files while compiling, before its access control applies.
    for element in stylesheet.root.iter(f"{{{XSL}}}include", f"{{{XSL}}}import"):
        message = f"The game cannot follow xsl:{etree.QName(element).localname}: a stylesheet must stand alone."
        raise failure(message, stylesheet.origin(element).line)
    text, has_marks, error, line = _ask_worker(stylesheet, root, changed)
    changed.clear()
    old = list(root)
    if error:
        raise failure(f"The stylesheet fails: {error.rstrip('.')}.", line)
    if not text:
        raise failure("The stylesheet's output has no root element.", kind="xslt-drops-content")
    try:
        output = parse_xml(text, keep_blanks=True)
    except etree.XMLSyntaxError as syntax:
        raise failure(f"The stylesheet's output cannot be read: {syntax.msg}.") from syntax
    children: list[tuple[Element, str | None]] = []
    for child in output:
        kept = marked(child, old) if has_marks else None
        children += [(each, None) for each in ([child] if kept is None else kept)]
        if child.tail and children:
            children[-1] = children[-1][0], (children[-1][1] or "") + child.tail
        elif child.tail:
            output.text = (output.text or "") + child.tail
    return Output(output, children)


def _ask_worker(stylesheet: XmlFile, root: Element, changed: set[Element]) -> Answer:
    shortcut = shortcut_of(stylesheet.text)
    with _lock:
        worker = _workers.get(os.getpid()) or _start_worker()
        process, seconds, memory = worker.process, SECONDS, MEMORY_MB
        assert process.stdin and process.stdout
        try:
            update = worker.update(root, changed)
            megabytes = sum(size for _, size in worker.children.values()) / 1e6
            seconds, memory = seconds + SECONDS_PER_MB * megabytes, round(memory + MEMORY_MB_PER_MB * megabytes)
            # As one piece of bytes, since marshal reads a stream value by value.
            marshal.dump(marshal.dumps((stylesheet.text, shortcut, update, seconds, memory * 10**6)), process.stdin)
            process.stdin.flush()
            answer: Answer = marshal.load(process.stdout)
            for child in root.xpath(_WITH_BLANKS) if strips_space(stylesheet.root) else ():
                del worker.children[child]  # The worker's copy has lost its blanks.
            return answer
        except (EOFError, OSError):
            reasons = {
                stylesheet_worker.OUT_OF_TIME: f"it had not ended after {seconds:.0f} s, so racekit stopped it",
                stylesheet_worker.OUT_OF_MEMORY: f"it took over {memory} MB of memory, so racekit stopped it",
            }
            return b"", False, reasons.get(_stop_worker(), "it crashed the XSLT processor"), 1
        except BaseException:
            process.kill()  # Its late answer would be taken for the next stylesheet's.
            _stop_worker()
            raise


def _start_worker() -> _Worker:
    command = [sys.executable, "-P", stylesheet_worker.__file__]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    worker = _workers[os.getpid()] = _Worker(process)
    return worker


@atexit.register
def _stop_worker() -> int:
    """End the worker, and give its exit code."""
    worker = _workers.pop(os.getpid(), None)
    if worker is None:
        return 0
    with suppress(OSError):
        # Closing its input is not enough: forked processes hold it too.
        worker.process.communicate(marshal.dumps(None))
    return worker.process.wait()
