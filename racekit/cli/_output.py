"""Printing: tables and progress bars on a terminal, plain text when piped."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click

from racekit_common import Progress, no_progress

if TYPE_CHECKING:
    from racekit_common import Failure

_WIDEST = 110


def paragraph(text: str, indent: str = "  ") -> str:
    """Wrapped on a terminal. Piped, it stays one line, which suits grep."""
    if not sys.stdout.isatty():
        return indent + text
    width = min(shutil.get_terminal_size().columns - 1, _WIDEST)
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def print_json(result: object) -> None:
    """Print dataclasses, paths and arrays as JSON in UTF-8, whatever the console's code page."""
    import msgspec

    def convert(value: Any) -> object:
        return str(value) if isinstance(value, PurePath) else value.tolist()

    click.echo(msgspec.json.format(msgspec.json.encode(result, enc_hook=convert)))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [list(headers), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    head, *body = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    click.echo("\n".join([click.style(head, bold=True), *body]))


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_notes(notes: Sequence[str]) -> None:
    if notes:
        click.echo("\nNotes:")
    print_list(notes)


def print_list(notes: Sequence[str]) -> None:
    for note in notes:
        click.echo("  - " + paragraph(note, "    ").lstrip())


def finish_batch(failures: Sequence["Failure"], ok: bool) -> None:
    """Report what failed, and exit with 2 for bad input or 1 for an audit's error."""
    for failure in failures:
        subject = "" if failure.subject in failure.cause else f"{failure.subject}: "
        click.echo(f"Error: {subject}{failure.cause}\n{failure.remedy}", err=True)
    if not ok:
        raise SystemExit(2 if failures else 1)
