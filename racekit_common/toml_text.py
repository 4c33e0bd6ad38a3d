"""Values as a person would type them in a TOML file."""

import json
import re
from collections.abc import Mapping


def toml_value(value: str | float | Mapping[str, str]) -> str:
    """A value as TOML writes it, whose strings and numbers are JSON's."""
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml_key(key)} = {toml_value(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _toml_key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else toml_value(key)
