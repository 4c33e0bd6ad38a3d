"""The command line. Each file here without a leading underscore is one command, named `command`."""

import atexit
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from racekit_common import RacekitError, collect_seldom, did_you_mean, file_errors, matching_paths

_MATCH_THEIR_OWN = ("refit", "retarget")  # They know which types of file a pattern may take.
_HOME = re.compile(r"~([/\\]|$)")


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Loads a command only when it is asked for, and turns bad input into one message."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        """On Windows click would expand every word as a pattern, so that "orc [v2].glb" named "orc v.glb"."""
        if args is None and sys.platform == "win32":
            args = [os.path.expanduser(word) if _HOME.match(word) else word for word in sys.argv[1:]]  # noqa: PTH111
        return super().main(args, *more, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(file.stem for file in Path(__file__).parent.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        if cmd_name not in _MATCH_THEIR_OWN:
            _expand_lists(command)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if not ctx.resilient_parsing and args[0] not in names and (hint := did_you_mean(args[0], names)):
            ctx.fail(f"No such command '{args[0]}'. {hint.strip()}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with file_errors():
                return super().invoke(ctx)
        except RacekitError as error:
            if isinstance(error.__cause__, BrokenPipeError):
                raise error.__cause__ from None  # click ends quietly on `racekit ... | head`.
            raise BadInput(str(error)) from error


def _expand_lists(command: click.Command) -> None:
    """Let * and ? work in a command's list of paths, since no Windows shell expands them."""
    for parameter in command.params:
        if isinstance(parameter, click.Argument) and parameter.nargs == -1 and parameter.callback is None:
            parameter.callback = _expanded
    for below in command.commands.values() if isinstance(command, click.Group) else ():
        _expand_lists(below)


def _expanded(context: click.Context, parameter: click.Parameter, words: Sequence[str | Path]) -> tuple[object, ...]:
    """A pattern that matches nothing stays, for the command to refuse."""
    found: list[object] = []
    for word in words:
        is_pattern = set(str(word)) & set("*?") and not os.path.lexists(word)
        found += map(type(word), map(str, matching_paths(Path(word)) or [Path(word)])) if is_pattern else [word]
    return tuple(found)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="racekit")
def main() -> None:
    """Turn a 3D model into a Bannerlord race, and check any race mod for faults."""
    collect_seldom()
    atexit.register(gc.freeze)  # A last collection is not worth its time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are small, and more threads only spin.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows code page lacks most letters.
