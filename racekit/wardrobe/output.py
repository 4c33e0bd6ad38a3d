"""Refitted pieces as files: each in the format that it came in, or all in one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from race_xml.items import add_items
from race_xml.spec import RaceSpec
from race_xml.wardrobe import Wardrobe
from race_xml.xslt import added_by, node, serialise, stylesheet
from racekit.wardrobe.assets import package_items, spec_items
from racekit.wardrobe.sources import PACKAGE, SUFFIXES
from racekit.wardrobe.tailor import Tailored
from racekit.wardrobe.wearer import Wearer
from rig.body import Body
from rig.errors import RacekitError
from rig.files import file_errors, refuse_to_overwrite_input, write_file
from rig.formats import encode_model, require_replaceable
from rig.human import HUMAN
from rig.mesh import Mesh
from tpactool.bodies import read_textured
from tpactool.guids import NO_GUID, Guid, stable_guid
from tpactool.index import AssetIndex
from tpactool.items import Item
from tpactool.package import Package, package_chunks, read_package_guid
from tpactool.versions import with_versions

_MARK = " Written by racekit refit. "
_ARMATURE = "{}_notused"  # The Kit imports no skeleton from an armature of such a name.


def write_pieces(
    done: Sequence[Tailored], output: Path, wearer: Wearer, spec: RaceSpec, wardrobe: Wardrobe | None, force: bool
) -> list[Path]:
    """Into a folder, with the items' XML, or into one file. Nothing is written unless every file may be."""
    files: dict[Path, list[Tailored]] = {}
    for each in done:
        suffix = each.piece.file.suffix.lower() if each.piece.file else PACKAGE
        own = output / f"{each.name}{suffix if suffix in SUFFIXES else '.glb'}"
        files.setdefault(output if is_one_file(output) else own, []).append(each)
    items_file = output.with_suffix(".xml") if is_one_file(output) else output / f"{wearer.id}_items.xml"
    for path in (*files, items_file):
        refuse_to_overwrite_input(path, {each.piece.file for each in done if each.piece.file}, force)
        if not force:
            _require_ours(path)
    items = _items_xml(done, spec, wardrobe)
    for path, pieces in files.items():
        write_file(path, _package(pieces, path, wearer) if _is_package(path) else _model(pieces, path, wearer, spec))
    write_file(items_file, items)
    return [*files, items_file]


def is_one_file(output: Path) -> bool:
    return output.suffix.lower() in SUFFIXES and not output.is_dir()


def _is_package(path: Path) -> bool:
    return path.suffix.lower() == PACKAGE


def _package_guid(path: Path) -> Guid:
    return stable_guid(_MARK, NO_GUID, path.name.lower())


@file_errors()
def _require_ours(path: Path) -> None:
    if not path.exists():
        return
    if path.suffix != ".xml" and not _is_package(path):
        require_replaceable(path)
    elif not (_is_our_package(path) if _is_package(path) else _MARK.encode() in path.read_bytes()):
        raise RacekitError(
            f"{path} already exists, and racekit did not write it.", "Name another output, or pass --force."
        )


def _is_our_package(path: Path) -> bool:
    try:
        return read_package_guid(path) == _package_guid(path)
    except RacekitError:
        return False


def _package(pieces: Sequence[Tailored], path: Path, wearer: Wearer) -> Iterator[bytes]:
    items = [with_versions(item, wearer.versions) for item in package_items(pieces, wearer)]
    return package_chunks(Package.of(_package_guid(path), items))


def _model(pieces: Sequence[Tailored], path: Path, wearer: Wearer, spec: RaceSpec) -> bytes:
    meshes: list[Mesh] = []
    for cut in (cut for each in pieces for cut in each.cuts.values()):
        meshes += read_textured(cut, wearer.index or AssetIndex([]), lod=None) if isinstance(cut, Item) else cut
    body = Body(wearer.man.body.skeleton if wearer.man else HUMAN, tuple(meshes))
    return encode_model(body, path.suffix, armature=_ARMATURE.format(spec.skeleton or "human_skeleton"))


def _items_xml(done: Sequence[Tailored], spec: RaceSpec, wardrobe: Wardrobe | None) -> bytes:
    sheet = stylesheet([add_items(spec, [item for each in done for item in spec_items(each)])])
    needs_game = wardrobe and any(each.piece.items for each in done)
    root = added_by(sheet, wardrobe.item_document if wardrobe and needs_game else node("Items"))
    root.insert(0, etree.Comment(_MARK))
    return serialise(root)
