"""Read a TOML file that a person typed into a typed record, with a message that names the key or the line."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.inspect import (
    BoolType,
    CollectionType,
    DataclassType,
    LiteralType,
    StrType,
    StructType,
    Type,
    UnionType,
    type_info,
)

from racekit_common.errors import RacekitError, did_you_mean
from racekit_common.files import read_file
from racekit_common.toml_text import toml_value

Record = TypeVar("Record")

_TYPE_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = read_file(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        if path.suffix.lower() != ".toml":
            raise RacekitError(f"{path} is not a TOML file.", "Name the .toml file, or its folder.") from error
        raise RacekitError(f"{path} is not UTF-8 text.", "Save it again with the encoding UTF-8.") from error
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        raise RacekitError(
            f"{path} is not valid TOML: {error}.\n    {line.strip()}", _toml_remedy(line, error)
        ) from error
    except RecursionError as error:
        raise RacekitError(f"{path} nests its lists or tables too deeply.", "Flatten them.") from error


def _toml_remedy(line: str, error: tomllib.TOMLDecodeError) -> str:
    if "twice" in str(error):
        return "That table is already in the file. Move these keys under it."
    if line.lstrip().startswith("```"):
        return "Remove the lines of ```. They only mark an example in the manual."
    if "\\" in line:
        return "Write paths with / in place of \\, or put them in single quotes."
    if re.search("[“”‘’]", line):
        return 'Type plain quotes (") in place of the curly ones.'
    if odd := re.search(r"[^\S \t]", line.removesuffix("\r")):
        return f"That line has the invisible character U+{ord(odd[0]):04X}. Type it again, with plain spaces and Enter."
    if re.search(r'=\s*"[^"]*($|"\s*\w)', line):
        return """End the text with ". If it has quotes or several lines, put it between ''' and '''."""
    if re.search(r"=\s*-?\d+,\d", line):
        return "Write decimals with a point: 1.5."
    return 'Write key = value, once for each key, with text in "quotes", numbers bare, and true or false in lower case.'


def to_record(table: Mapping[str, Any], kind: type[Record], source: str) -> Record:
    """Check a table against a msgspec type. `source` names the file in messages."""
    root = type_info(kind)
    _check_keys(table, root, "", root, source)
    try:
        return msgspec.convert(table, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        problem = re.sub(r"`([a-z |]+)`", lambda found: _in_words(found[1]), problem).replace("`", '"')
        place = f"{source}: {key.rstrip('`') or 'the file'}"
        if absent := re.match(r"Object missing required field (.*)", problem):
            raise RacekitError(f"{place}: the key {absent[1]} is missing.", "Add it.") from error
        raise RacekitError(f"{place}: {problem}.", "Correct that key.") from error


def _in_words(types: str) -> str:
    return " or ".join(_TYPE_WORDS.get(name, f'"{name}"') for name in types.split(" | ") if name != "null")


def _check_keys(value: object, expected: Type, key: str, root: Type, source: str) -> None:
    """Refuse unknown keys and choices, naming the right ones, which msgspec's own messages do not."""
    for option in _options(expected):
        if isinstance(option, CollectionType) and isinstance(value, list):
            for item in value:
                _check_keys(item, option.item_type, key, root, source)
        elif isinstance(option, CollectionType) and option is expected:
            _refuse_single(value, option, key, source)
        elif isinstance(option, LiteralType) and isinstance(value, str) and value not in option.values:
            choices = [f'"{choice}"' for choice in option.values]
            if any(isinstance(other, BoolType) for other in _options(expected)):
                choices.append("true or false with no quotes")
            raise RacekitError(f'{source}: {key} cannot be "{value}".', f"Write {' or '.join(choices)}.")
    fields = _fields(expected)
    if fields and isinstance(value, list) and "." not in key:
        raise RacekitError(f"{source}: {key} is one table, not a list.", f"Head it with single brackets: [{key}]")
    if fields and isinstance(value, dict):
        for name, item in value.items():
            if name not in fields:
                place = _heading(key, root) if key else "the top level"
                hint = _where_it_belongs(name, root) or did_you_mean(name, fields)
                raise RacekitError(
                    f'{source}: unknown key "{name}" in {place}.',
                    f"{hint}The keys of {place} are: {', '.join(fields)}.",
                )
            _check_keys(item, fields[name], f"{key}.{name}".lstrip("."), root, source)


def _refuse_single(value: object, expected: CollectionType, key: str, source: str) -> None:
    """One thing where a list belongs."""
    if isinstance(value, dict) and _fields(expected.item_type):
        raise RacekitError(f"{source}: {key} is a list of tables.", f"Head each with double brackets: [[{key}]]")
    if isinstance(value, str) and isinstance(expected.item_type, StrType | LiteralType):
        line = f"{key.rpartition('.')[2]} = [{toml_value(value)}]"
        raise RacekitError(f"{source}: {key} must be a list.", f"Put it in square brackets: {line}")


def _options(expected: Type) -> tuple[Type, ...]:
    return expected.types if isinstance(expected, UnionType) else (expected,)


def _fields(expected: Type) -> dict[str, Type]:
    records = (option for option in _options(expected) if isinstance(option, StructType | DataclassType))
    return {field.encode_name: field.type for record in records for field in record.fields}


def where_it_belongs(name: str, kind: type) -> str:
    """A sentence to start a remedy with, if one of the record's tables has this key."""
    return _where_it_belongs(name, type_info(kind))


def _where_it_belongs(name: str, root: Type) -> str:
    if name in _fields(root):
        return "It belongs at the top level, above the first [table]. "
    tables = [_heading(table, root) for table, kind in _fields(root).items() if name in _fields(_single(kind))]
    return f"It belongs under {tables[0]}. " if tables else ""


def _single(expected: Type) -> Type:
    return expected.item_type if isinstance(expected, CollectionType) else expected


def _heading(key: str, root: Type) -> str:
    return f"[[{key}]]" if isinstance(_fields(root).get(key), CollectionType) else f"[{key}]"


def path_in_settings(text: str, folder: Path, source: str) -> Path:
    """A path as typed in a settings file in `folder`, with either kind of slash."""
    if not text.isprintable():
        raise RacekitError(
            f"{source}: TOML read a backslash in the path {text!r} as an escape.",
            "Write paths with / in place of \\, or put them in single quotes.",
        )
    return folder / text.replace("\\", "/")


def check_format(found: object, newest: int, source: str) -> None:
    if isinstance(found, bool) or not isinstance(found, int | float) or not found >= 1 or found % 1:
        raise RacekitError(f"{source}: format is {found!r}, and must be a whole number from 1.", f"Set it to {newest}.")
    if found > newest:
        raise RacekitError(
            f"{source} is of format {found}, and this racekit reads up to format {newest}.",
            "A later release wrote it. Upgrade racekit.",
        )
