"""Running a module's stylesheet on a document, with no access to files and within limits."""

import atexit
import marshal
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

from lxml import etree

from race_xml import stylesheet_worker
from race_xml.files import Element, Origin, Problem, XmlError, XmlFile, parse_xml
from race_xml.xslt import XSL

# Copying a document through templates takes about 0.05 s and 40 MB for each of its megabytes.
SECONDS, SECONDS_PER_MB = 4.0, 0.5
MEMORY_MB, MEMORY_MB_PER_MB = 600, 80

_lock = threading.Lock()
_workers: dict[int, "subprocess.Popen[bytes]"] = {}  # By process id, so that a forked process starts its own.


@dataclass(frozen=True)
class Output:
    root: Element
    only_additions: bool  # The old children are untouched, and `root` holds only those that follow them.


def apply_stylesheet(stylesheet: XmlFile, root: Element) -> Output | None:
    """The transformed document, or None if the stylesheet changes nothing. Raises XmlError."""

    def failure(message: str, line: int = 1, kind: str = "xslt-fails") -> XmlError:
        return XmlError(Problem(kind, message, Origin(stylesheet.module, stylesheet.path, line)))

    # lxml would read these files while compiling, before its access control applies.
    for element in stylesheet.root.iter(f"{{{XSL}}}include", f"{{{XSL}}}import"):
        message = f"The game cannot follow xsl:{etree.QName(element).localname}: a stylesheet must stand alone."
        raise failure(message, stylesheet.origin(element).line)
    document = etree.tostring(root, encoding="utf-8")
    output, error, line = _ask_worker(stylesheet.text, document)
    if error:
        raise failure(f"The stylesheet fails: {error.rstrip('.')}.", line)
    if not output:
        raise failure("The stylesheet's output has no root element.", kind="xslt-drops-content")
    if output == document:
        return None
    old_end = document.rfind(b"</")
    only_additions = old_end > 0 and output.startswith(memoryview(document)[: old_end + 1])
    if only_additions:
        output = output[: output.index(b">") + 1] + output[old_end:]
    try:
        return Output(parse_xml(output, keep_blanks=True), only_additions)
    except etree.XMLSyntaxError as syntax:
        raise failure(f"The stylesheet's output cannot be read: {syntax.msg}.") from syntax


def _ask_worker(stylesheet: bytes, document: bytes) -> tuple[bytes, str, int]:
    megabytes = len(document) / 1e6
    seconds = SECONDS + SECONDS_PER_MB * megabytes
    memory = round(MEMORY_MB + MEMORY_MB_PER_MB * megabytes)
    with _lock:
        worker = _workers.get(os.getpid()) or _start_worker()
        assert worker.stdin and worker.stdout
        try:
            marshal.dump((stylesheet, document, seconds, memory * 10**6), worker.stdin)
            worker.stdin.flush()
            answer: tuple[bytes, str, int] = marshal.load(worker.stdout)
            return answer
        except (EOFError, OSError):
            reasons = {
                stylesheet_worker.OUT_OF_TIME: f"it had not ended after {seconds:.0f} s, so racekit stopped it",
                stylesheet_worker.OUT_OF_MEMORY: f"it took over {memory} MB of memory, so racekit stopped it",
            }
            return b"", reasons.get(_stop_worker(), "it crashed the XSLT processor"), 1
        except BaseException:
            worker.kill()  # Its late answer would be taken for the next stylesheet's.
            _stop_worker()
            raise


def _start_worker() -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", stylesheet_worker.__file__]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    _workers[os.getpid()] = worker
    return worker


@atexit.register
def _stop_worker() -> int:
    """End the worker, and give its exit code."""
    worker = _workers.pop(os.getpid(), None)
    if worker is None:
        return 0
    with suppress(OSError):
        worker.communicate(marshal.dumps(None))  # Closing its input is not enough: forked processes hold it too.
    return worker.wait()
