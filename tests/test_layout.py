"""The rules of docs/architecture.md that import-linter can't state."""

import ast
import re
import tomllib
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["root_packages"]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_bytes())
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}


def imports(tree):
    return {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)} & MODULES.keys()


def is_entry_point(module):
    parent, _, name = module.rpartition(".")
    stub = ROOT.joinpath(*parent.split("."), "__init__.pyi")
    is_package = ROOT.joinpath(*module.split("."), "__init__.pyi").exists()
    return is_package or (
        stub.exists() and any(name in line.split() for line in stub.read_text().split("\n") if " . " in line)
    )


def test_packages_use_each_others_entry_points():
    assert not is_entry_point("physics.fit")
    crossing = [(a, b) for a, tree in MODULES.items() for b in imports(tree) if a.split(".")[0] != b.split(".")[0]]
    assert [pair for pair in crossing if not is_entry_point(pair[1])] == []


def test_no_imports_go_round_in_a_circle():
    order = TopologicalSorter({module: imports(tree) for module, tree in MODULES.items()}).static_order()
    assert set(order) == MODULES.keys()


def test_no_two_classes_share_a_name():
    names = Counter(node.name for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_map_of_the_code_names_files_that_exist():
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("## ")[1]
    paths = [path for path in re.findall(r"`(\w+/[\w/.]*)`", table) if "COMMAND" not in path]
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []
