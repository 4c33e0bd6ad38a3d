"""One clause of the contract, as measured on one file."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Clause:
    name: str
    subject: str  # the file
    passed: bool
    found: float
    limit: float
    unit: str  # "mm", "degrees", "%", or "" for a count of faults
    message: str  # what is wrong, with the figure and the limit; "" if it passed
    fix: str

    @classmethod
    def measured(cls, name: str, subject: str, found: float, limit: float, unit: str, fault: str, fix: str) -> Self:
        """`fault` has {} where the figure goes."""
        found = round(float(found), 4) + 0.0
        if found < limit:
            return cls(name, subject, True, found, limit, unit, "", "")
        message = f"{fault.replace('{}', f'{found:.4g} {unit}')}; the limit is {limit:g} {unit}."
        return cls(name, subject, False, found, limit, unit, message, fix)

    @classmethod
    def counted(cls, name: str, subject: str, faults: list[str], fix: str) -> Self:
        message = " ".join(f"{fault}." for fault in faults)
        return cls(name, subject, not faults, len(faults), 0, "", message, fix if faults else "")
