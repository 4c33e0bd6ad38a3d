"""Each preset is the knobs in which it differs from a man, as a `body.toml` would give them."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

PRESETS: Mapping[str, Mapping[str, Any]] = tomllib.loads(files("blobber").joinpath("presets.toml").read_text("utf-8"))
