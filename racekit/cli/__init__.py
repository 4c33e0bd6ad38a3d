"""The command line. Each file here without a leading underscore is one command, named `command`."""

import atexit
import gc
import importlib
import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from racekit_common import RacekitError, file_errors


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """Loads a command only when it is asked for, and turns bad input into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(file.stem for file in Path(__file__).parent.glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with file_errors():
                return super().invoke(ctx)
        except RacekitError as error:
            if isinstance(error.__cause__, BrokenPipeError):
                raise error.__cause__ from None  # click ends quietly on `racekit ... | head`.
            raise BadInput(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="racekit")
def main() -> None:
    """Turn a rigged body into an installable Bannerlord race, and audit anybody's."""
    gc.set_threshold(100_000)  # A command makes many objects and few cycles.
    atexit.register(gc.freeze)  # Nor is a last collection worth its time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are small, and more threads only spin.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows code page lacks most letters.
