"""`body.toml` and `body.json` carry a `format`, so that a file of a later release is never half understood."""

from rig.errors import RacekitError


def check_format(found: object, newest: int, source: str) -> None:
    if isinstance(found, bool) or not isinstance(found, int | float) or not found >= 1 or found % 1:
        raise RacekitError(f"{source}: format is {found!r}, and must be a whole number from 1.", f"Set it to {newest}.")
    if found > newest:
        raise RacekitError(
            f"{source} is of format {found}, and this racekit reads up to format {newest}.",
            "A later release wrote it. Upgrade racekit.",
        )
