"""What a recipe's `model` names."""

from pathlib import Path


def is_preset(model: str | Path) -> bool:
    """A bare word names a generated body."""
    return str(model).isidentifier()


def is_blobber(model: str | Path) -> bool:
    """Whether it is a preset, a manifest or a file of knobs."""
    return is_preset(model) or Path(model).suffix.lower() in (".json", ".toml")
