"""Applies other people's stylesheets in a process of its own, which ends itself when one runs away.

libxslt cannot be interrupted, but it lets other threads run, so a watchdog thread can end the process on any system.
This file is run by its path and imports nothing of racekit's.
"""

import marshal
import os
import sys
import threading
import time

from lxml import etree

OUT_OF_TIME, OUT_OF_MEMORY = 70, 71
_POLL_SECONDS = 0.02
_WHERE = ("runtime error", "compilation error", "unknown error")


# The last output, as text and as a tree. It is often the next input, and parsing takes longer than transforming.
_last: list[tuple[bytes, "etree._Element"]] = []


def transform(stylesheet: bytes, document: bytes) -> tuple[bytes, str, int]:
    """The output, or an error and its line. Output with no root is empty."""
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, collect_ids=False)
    try:
        tree = etree.fromstring(stylesheet, parser)
        compiled = etree.XSLT(tree, access_control=etree.XSLTAccessControl.DENY_ALL, regexp=False)
        text, root = _last.pop() if _last else (None, tree)
        root = compiled((root if text == document else etree.fromstring(document, parser)).getroottree()).getroot()
    except etree.LxmlError as error:
        line = next((entry.line for entry in error.error_log if entry.line > 0), 1)
        # The log begins with the cause, between lines that only say where. It may end with a dump of the stack.
        causes = (entry.message for entry in error.error_log if not entry.message.startswith(_WHERE))
        return b"", next(causes, str(error)).strip().partition("\n")[0] or "unknown error", line
    if root is None:
        return b"", "", 0
    _last.append((etree.tostring(root, encoding="utf-8", with_tail=False), root))
    return _last[0][0], "", 0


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
    while request := marshal.load(sys.stdin.buffer):
        stylesheet, document, seconds, memory = request
        done = threading.Event()
        threading.Thread(target=watch, args=(done, seconds, memory), daemon=True).start()
        etree.clear_error_log()
        answer = transform(stylesheet, document)
        done.set()
        marshal.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
