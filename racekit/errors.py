"""The exception that the API raises, and the record of one in a batch that went on."""

from dataclasses import dataclass

from rig.errors import RacekitError

__all__ = ["Failure", "RacekitError"]


@dataclass(frozen=True)
class Failure:
    subject: str
    cause: str
    remedy: str

    @classmethod
    def of(cls, subject: object, error: RacekitError) -> "Failure":
        return cls(str(subject), error.cause, error.remedy)
