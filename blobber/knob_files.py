"""`body.toml`: a preset's name and the knobs that differ from it."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from blobber.knobs import FORMAT, FaceKnobs, Knobs
from racekit_common import RacekitError, check_format, did_you_mean, read_toml

PRESETS: Mapping[str, Mapping[str, Any]] = tomllib.loads(files("blobber").joinpath("presets.toml").read_text("utf-8"))
MOST_FACES = 8
# A file that names no preset lists every knob that it knows, and must not gain the human's clothes or styles.
_PLAIN_MAN = {"head": {"hair": 0.4}, "faces": PRESETS["human"]["faces"]}


def preset_knobs(name: str) -> Knobs:
    return knobs_from({"preset": name}, "")


def read_knobs(path: Path) -> Knobs:
    table = read_toml(path)
    if not table:
        raise RacekitError(f"{path} sets no knobs.", 'Start it with a line such as preset = "orc".')
    return knobs_from(table, str(path))


def knobs_from(table: Mapping[str, Any], source: str) -> Knobs:
    """The knobs in a table laid out as `body.toml` is."""
    prefix = f"{source}: " if source else ""
    given = dict(table)
    check_format(given.pop("format", FORMAT), FORMAT, source)
    name = given.pop("preset", None)
    preset = _PLAIN_MAN if name is None else PRESETS.get(str(name).lower())
    if preset is None:
        raise RacekitError(
            f'{prefix}There is no preset "{name}".',
            f"{did_you_mean(str(name), PRESETS)}The presets are {', '.join(PRESETS)}.",
        )
    _check(given, inspect.type_info(Knobs), "", prefix)
    if "loincloth" in given and "clothes" not in given:  # It says all that the man wears.
        preset = {key: value for key, value in preset.items() if key != "clothes"}
    merged = {**preset, **given}
    merged |= {key: preset[key] | value for key, value in given.items() if key in preset and isinstance(value, dict)}
    first_face = {key: value for key, value in merged.get("head", {}).items() if key in FaceKnobs.__struct_fields__}
    merged["faces"] = [first_face | face for face in merged.get("faces", ())]
    if len(merged["faces"]) > MOST_FACES:
        raise RacekitError(f"{prefix}There are {len(merged['faces'])} faces; the limit is {MOST_FACES}.", "Drop some.")
    return msgspec.convert(merged, Knobs)


def _check(value: object, kind: inspect.Type, key: str, prefix: str) -> None:
    """Refuse a wrong value in the user's terms: msgspec's own message has neither the value nor the nearest key."""
    kind = _bare(kind)
    if not _fits(value, kind):
        shown = json.dumps(value, default=str, ensure_ascii=False)
        raise RacekitError(f"{prefix}{key} is {shown}, and must be {_allowed(kind)}.", "Change it, or leave it out.")
    if isinstance(kind, inspect.VarTupleType) and isinstance(value, list):
        for number, item in enumerate(value, 1):
            _check(item, kind.item_type, f"{key}[{number}]", prefix)
    if isinstance(kind, inspect.StructType) and isinstance(value, dict):
        fields = {field.name: field.type for field in kind.fields}
        for name, item in value.items():
            path = f"{key}.{name}".lstrip(".")
            if name not in fields:
                hint = did_you_mean(name, fields if key else [*fields, "preset"])
                hint = hint if key.startswith("faces") else _elsewhere(name) or hint
                raise RacekitError(f'{prefix}There is no knob "{path}".', f"{hint}`racekit body new` lists them all.")
            _check(item, fields[name], path, prefix)


def _elsewhere(name: str) -> str:
    """A hint for a knob that was put under the wrong heading."""
    tables = {"above the first [table]": Knobs()} | {f"under [{key}]": table for key, table in _tables(Knobs())}
    return next((f"It belongs {place}. " for place, table in tables.items() if name in table.__struct_fields__), "")


def _bare(kind: inspect.Type) -> inspect.Type:
    return kind.type if isinstance(kind, inspect.Metadata) else kind


def _fits(value: Any, kind: inspect.Type) -> bool:
    match kind:
        case inspect.FloatType() | inspect.IntType():
            types = (int,) if isinstance(kind, inspect.IntType) else (int, float)
            return type(value) in types and bool(kind.ge <= value <= kind.le)
        case inspect.LiteralType():
            return value in kind.values
        case inspect.StrType():
            return isinstance(value, str) and bool(re.match(kind.pattern or "", value))
        case inspect.VarTupleType():
            return isinstance(value, list) and (kind.min_length or 0) <= len(value) <= (kind.max_length or len(value))
    return isinstance(value, bool if isinstance(kind, inspect.BoolType) else dict)


def _allowed(kind: inspect.Type) -> str:
    match kind:
        case inspect.FloatType():
            return f"from {kind.ge:g} to {kind.le:g}"
        case inspect.IntType():
            return f"a whole number from {kind.ge} to {kind.le}"
        case inspect.LiteralType():
            return "one of " + ", ".join(f'"{value}"' for value in kind.values)
        case inspect.StrType():
            return 'a colour such as "#7d7a5c"'
        case inspect.VarTupleType(item_type=inspect.LiteralType() as item):
            return f"a list of names, each {_allowed(item)}"
        case inspect.VarTupleType():
            return f"a list of {kind.min_length} to {kind.max_length} numbers" if kind.max_length else "[[tables]]"
    return "true or false" if isinstance(kind, inspect.BoolType) else "a [table]"


def knobs_text(knobs: Knobs) -> str:
    """A `body.toml` that gives every knob, with its meaning and range."""
    lines = ["# A racekit body. A knob that is a factor is 1 on a man.", f"format = {FORMAT}", *_lines(knobs)]
    if not knobs.faces:
        lines.append("faces = []")
    for name, table in _tables(knobs):
        lines += ["", f"[{name}]", *_lines(table)]
    for face in knobs.faces:
        differences = {k: v for k, v in msgspec.structs.asdict(face).items() if v != getattr(knobs.head, k)}
        lines += ["", "[[faces]]  # another head: the knobs in which it differs from [head]"]
        lines += [f"{key} = {value}" for key, value in differences.items()]
    return "\n".join(lines) + "\n"


def _tables(knobs: Knobs) -> list[tuple[str, msgspec.Struct]]:
    return [(key, value) for key, value in msgspec.structs.asdict(knobs).items() if isinstance(value, msgspec.Struct)]


def _lines(table: msgspec.Struct) -> Iterator[str]:
    for field in msgspec.structs.fields(table):
        kind = inspect.type_info(field.type)
        if isinstance(kind, inspect.Metadata) and kind.extra_json_schema:
            has_range = isinstance(kind.type, inspect.FloatType | inspect.IntType | inspect.LiteralType)
            setting = f"{field.name} = {json.dumps(getattr(table, field.name))}"
            limits = f" ({_allowed(kind.type)})" if has_range else ""
            yield f"{setting:<22} # {kind.extra_json_schema['description']}{limits}"
