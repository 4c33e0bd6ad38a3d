"""How long jobs report their progress without printing."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the number of pieces done and their total."""


def no_progress(done: int, total: int) -> None:
    """Ignore the report."""
