"""Numbers as .NET parses them, which is stricter than Python."""

import re


def integer(text: str | None) -> int | None:
    found = re.fullmatch(r"\s*([+-]?[0-9]{1,10})\s*", text or "")
    return int(found[1]) if found and -(2**31) <= int(found[1]) < 2**31 else None


def decimal(text: str | None) -> float | None:
    found = re.fullmatch(r"\s*([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?)\s*", text or "")
    return float(found[1]) if found else None


def vector(text: str | None) -> list[float] | None:
    """The values between the commas, however many, if all are numbers."""
    values = [decimal(part) for part in (text or "").split(",")]
    numbers = [value for value in values if value is not None]
    return numbers if len(numbers) == len(values) else None
