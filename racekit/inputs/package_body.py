"""A body out of a package or a module, as the model of a new race."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from morphs import FACE_CHANNELS, HAND_CHANNELS
from racekit.inputs.adopted import Adopted, game_of, is_module, is_part, read_their_module
from racekit_common import RacekitError, did_you_mean, is_same_file, listed, note_input
from reframe import has_human_order
from rig import Body, Mesh, Model
from rig.human import HUMAN, HUMAN_SCALE
from rig.humanoid import Humanoid, recognise
from tpactool import AssetIndex, choose_skeleton, kinds, owning_module, read_body, read_skeleton, with_neighbours

_TEXTURE_PIXELS = 4096
_PARTS = ("head", "hands", "hand", "arms", "feet", "legs")  # in the place of "body" in a mesh's name
_NOT_THE_MAN = re.compile(r"female|child|kid|shoulders|_sh$|upper")
_CHANNELS = {len(names): names for names in (FACE_CHANNELS, HAND_CHANNELS)}


def package_model(path: Path, race: str | None, skin: str | None, bones: Mapping[str, str]) -> tuple[Model, Humanoid]:
    """The module's XML says which meshes make the body, and how large it is. Failing that, their names do."""
    if adopted := race_in(path, race):
        body, notes = _of_race(adopted, skin)
    else:
        body, notes = _of_package(path, race)
    model = Model(Body(body.skeleton, tuple(map(_named, body.meshes))), notes=notes)
    known = dict(zip(HUMAN.names, body.skeleton.names, strict=False)) if has_human_order(body.skeleton) else {}
    return model, recognise(model, path, {**known, **bones})


def race_in(path: Path, race: str | None) -> Adopted | None:
    folder = path if is_module(path) else owning_module(path)
    if not (folder and is_module(folder)):
        return None
    home = read_their_module(folder, game_of(folder, None))
    for file in home.files:
        note_input(file)
    if race or folder == path:
        return home.race(race, "--race, or race under [body],")

    def is_in_it(adopted: Adopted) -> bool:
        entries = (adopted.find(kinds.METAMESH, name) for name in (adopted.parts("man") if adopted.shown else ()))
        return any(entry and is_same_file(entry.path, path) for entry in entries)

    races = [id for id in home.races if is_in_it(Adopted(home, id))]
    if races[1:]:
        raise RacekitError(
            f"{path} has the bodies of {len(races)} races.",
            f"Set --race, or race under [body], to one of: {', '.join(races)}.",
        )
    return Adopted(home, races[0]) if races else None


def _of_race(adopted: Adopted, name: str | None) -> tuple[Body, tuple[str, ...]]:
    skins = {skin.get("name", ""): skin for skin in adopted.skins}
    if name and skins and name not in skins:
        raise RacekitError(
            f'{adopted.id} has no skin "{name}".', f"{did_you_mean(name, skins)}It has: {', '.join(skins)}."
        )
    if name and skins:
        adopted = replace(adopted, man=name)
    body = adopted.body("man", _TEXTURE_PIXELS) if skins else None
    if body is None or adopted.absent_parts("man"):
        absent = f"No package has {listed(adopted.absent_parts('man'), 4)}." if skins else ""
        raise RacekitError(
            f"The body of {adopted.id} is not at hand. {adopted.absence() or absent}",
            "Use the module as it is installed in the game, with its packages and the modules that it needs.",
        )
    styles: list[Mesh] = []
    for kind in ("hair", "beard", "eyebrow"):
        for style in adopted.styles("man", kind)[:1]:
            meshes = read_body(adopted.index, body.skeleton, [style], _TEXTURE_PIXELS).meshes
            styles += (replace(mesh, name=kind, morphs=()) for mesh in meshes if is_part(mesh))
    whole = Body(body.skeleton, (*body.meshes, *styles)).moved(scale=adopted.min_scale / HUMAN_SCALE)
    return whole, (
        f"The body is that of {adopted.id} in {adopted.home.module.id}. Ask its author before you share it.",
    )


def _of_package(path: Path, race: str | None) -> tuple[Body, tuple[str, ...]]:
    index, own = with_neighbours([path]), AssetIndex.of_packages([path])
    for fault in own.faults.values():
        raise fault
    skeleton, skeletons = HUMAN, own.of_kind(kinds.SKELETON)
    if skeletons:
        named = next((entry.name for entry in skeletons if race and race.lower() in entry.name.lower()), None)
        skeleton = read_skeleton(own.load(choose_skeleton(own, named, path)))
    names = [entry.name for entry in own.of_kind(kinds.METAMESH) if not race or race.lower() in entry.name.lower()]
    trunks = [name for name in names if "body" in name and not _NOT_THE_MAN.search(name)]
    if trunks[1:]:
        raise RacekitError(
            f"{path} has {len(trunks)} bodies: {listed(trunks, 8)}.",
            "Set --race, or race under [body], to a part of the name of one.",
        )
    if trunks:
        wanted = [trunks[0], *(trunks[0].replace("body", part) for part in _PARTS)]
        names = [name for name in wanted if own.find(kinds.METAMESH, name)]
    meshes = tuple(filter(is_part, read_body(index, skeleton, names, _TEXTURE_PIXELS).meshes))
    if not meshes:
        raise RacekitError(
            f"{path} has no mesh{f' named for {race}' if race else ''} that is weighted to a skeleton.",
            "Name the package with the body, or its module's folder. `racekit tpac list` shows what a package has.",
        )
    note = f"The body is made of {listed(names, 6)}. A package has no skin's scale, so check the height."
    return Body(skeleton, meshes), (note,)


def _named(mesh: Mesh) -> Mesh:
    """A package numbers its shape keys, and a build knows a mesh's kind by its name."""
    channels = _CHANNELS.get(len(mesh.morphs), ())
    morphs = tuple(replace(key, name=name) for key, name in zip(mesh.morphs, channels, strict=False))
    name = f"{mesh.name} {mesh.kind}" if mesh.kind in ("hair", "beard") and mesh.name != "eyebrow" else mesh.name
    return replace(mesh, name=name, morphs=tuple(key for key in morphs if key.offsets.any()), kind=None)
