"""What can be wrong with a package."""

from racekit_common import RacekitError


class DamagedError(RacekitError):
    """Bytes that do not fit their layout."""

    def __init__(self, subject: str, offset: int, fault: str) -> None:
        super().__init__(
            f"{subject} is damaged at offset {offset}: {fault}.",
            "Restore the file from a backup, download it again, or save it again from the Modding Kit.",
        )


class UnknownLayoutError(RacekitError):
    """A version or variant that we can't decode. It can still be copied."""

    def __init__(self, subject: str, variant: str) -> None:
        super().__init__(
            f"{subject} has {variant}, which racekit can't read.",
            "Save it again from a current Modding Kit, or update racekit if the game is newer.",
        )
        self.variant = variant


class MissingDataError(RacekitError):
    """A segment that is in neither the package nor its cache."""

    def __init__(self, subject: str, data: str) -> None:
        super().__init__(
            f"{subject} has no {data} in its package or in a cache.",
            "Keep the package in its module, beside RuntimeDataCache. Opening the module in the Kit makes the cache.",
        )
