"""The files that the jobs read. Each is made once, when a job first asks for it."""

import itertools
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path

import racekit
from benchmarks import models, stylesheet_mods
from race_xml import MAX_ID
from racekit.inputs.clips import Library
from racekit_common.files import write_file
from retarget.rest_pose import game_rig
from retarget.solve import retarget_all
from rig.body import Body
from rig.formats.files import write_model
from rig.human import HUMAN
from tests.support import garments
from tests.support.bare import stripped
from tests.support.game import make_game
from tests.support.packages import sheet, wiggle, write_package
from tests.support.real_data import DATA, GAME, HUMANOIDS, SORCERERS, published_skeleton, rig_file
from tests.support.rigs import NO_BONES, make_rig
from tests.support.stand_in_install import add_native_clips
from tests.support.weapons import club
from tpactool import kinds
from tpactool.animations import master_item
from tpactool.bodies import body_items
from tpactool.guids import NO_GUID, stable_guid
from tpactool.items import Item, Segment, Span
from tpactool.meshes import MeshPart
from tpactool.package import Package, package_chunks

PRESETS = ("elf", "goblin", "dwarf", "ogre", "lizard")
REAL_CLIPS = [*map(rig_file, ["human-base-animations.glb", "walk.fbx", "run.fbx", "01_01.bvh"]), SORCERERS]


class NoRealDataError(Exception):
    """The job needs files that are not part of the project."""


def real(path: Path) -> Path:
    if not path.exists():
        raise NoRealDataError
    return path


def copy_folder(source: Path, target: Path) -> Path:
    """A copy that can be written to, even where the source cannot."""
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    for folder in (target, *target.rglob("*/")):
        folder.chmod(0o755)
    return target


def write_recipe(folder: Path, model: object, rest: str = "") -> Path:
    text = f'id = "{folder.name[:MAX_ID]}"\n[body]\nmodel = {json.dumps(str(model))}\n{rest}\n'
    write_file(folder / "race.toml", text.encode())
    return folder


def _once(make: Callable[..., object]) -> Callable[..., Path]:
    """Call `make` with a path that is named after the arguments, unless an earlier call has filled it."""

    @wraps(make)
    def path_of(self: "Inputs", *arguments: object) -> Path:
        path = self.folder / "_".join([make.__name__, *map(str, arguments)]).replace("_.", ".")
        done = path.with_name(f"{path.name}.done")
        if not done.exists():
            shutil.rmtree(path, ignore_errors=True)
            make(self, path, *arguments)
            done.touch()
        return path

    return path_of


class Inputs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @_once
    def body(self, path: Path, triangles: int, texture_side: int, suffix: str) -> None:
        write_model(path, models.body("elf", triangles, texture_side))

    @_once
    def race(self, path: Path, triangles: int, texture_side: int, packages: str) -> None:
        """Built already."""
        write_recipe(path, self.body(triangles, texture_side, ".glb"), f'[output]\npackages = "{packages}"')
        racekit.build_race(path)

    @_once
    def generated(self, path: Path, preset: str) -> None:
        racekit.new_body(preset, path)

    @_once
    def recipes(self, path: Path, count: int) -> None:
        """Races of 5,000 triangles and up, each with a model of its own."""
        for number in range(count):
            folder = write_recipe(path / f"race_{number}", "body.glb", f"height = {1.3 + number % 20 / 10}")
            body = models.body(PRESETS[number % len(PRESETS)], 5000 + 750 * (number % 20), 1024)
            write_model(folder / "body.glb", body)

    @_once
    def real_recipes(self, path: Path) -> None:
        for number, name in enumerate(HUMANOIDS):
            write_recipe(path / f"race_{number}", real(rig_file(name)))

    @_once
    def clips(self, path: Path, count: int) -> None:
        for start in range(0, count, 50):
            write_model(
                path / f"clips_{start}.glb", make_rig("bannerlord"), models.clips(min(50, count - start), start)
            )

    @_once
    def rig(self, path: Path, suffix: str) -> None:
        write_model(path, make_rig("mixamo", legs=0.8, arms=1.2))

    @_once
    def troll_skeleton(self, path: Path, suffix: str) -> None:
        real(DATA)
        write_model(path, Body(published_skeleton("hill_troll_skeleton"), ()))

    @_once
    def armour(self, path: Path, count: int) -> None:
        write_model(path / "coat_0.fbx", models.armour(5000))
        for number in range(1, count):
            shutil.copy(path / "coat_0.fbx", path / f"coat_{number}.fbx")

    @_once
    def bare_mesh(self, path: Path, triangles: int, suffix: str) -> None:
        write_model(path, Body(NO_BONES, stripped(models.body("elf", triangles, 1024)).meshes))

    @_once
    def wigs(self, path: Path, count: int) -> None:
        for number in range(count):
            wig = replace(garments.helmet(), name="hair")
            write_model(path / f"hair_{number}.glb", garments.worn(*models.with_triangles([wig], 3000 + number)))

    @_once
    def club(self, path: Path, suffix: str) -> None:
        write_model(path, garments.worn(*models.with_triangles([club()], 2000)))

    @_once
    def game_with_assets(self, path: Path, assets: int) -> None:
        copy_folder(self.game_after_install(self.recipes(2).name) / "Modules", path / "Modules")
        copy_folder(self.tables(assets), path / "Modules/Native/AssetPackages")

    @_once
    def game(self, path: Path) -> None:
        """The game's real XML where it is at hand, and else a far smaller stand-in."""
        copy_folder(GAME, path) if GAME.is_dir() else make_game(path)

    @_once
    def game_after_install(self, path: Path, recipes: str) -> None:
        copy_folder(self.game(), path)
        racekit.install_races([copy_folder(self.folder / recipes, path / "recipes")], game=path)

    @_once
    def game_with_races(self, path: Path, count: int) -> None:
        """With an install's worth of packages."""
        copy_folder(self.game_after_install(self.recipes(count).name) / "Modules", path / "Modules")
        copy_folder(self.tables(40_000), path / "Modules/Native/AssetPackages")

    @_once
    def game_with_sheets(self, path: Path, count: int) -> None:
        """Mods that each add a race by stylesheets."""
        copy_folder(self.game(), path)
        recipes = [
            racekit.Recipe(f"giant_{n}", scale=1.5, output=racekit.OutputRecipe(xml="xslt")) for n in range(count)
        ]
        racekit.install_races(recipes, parent=path / "recipes", game=path)

    @_once
    def game_with_modders_sheets(self, path: Path, count: int) -> None:
        stylesheet_mods.add_mods(copy_folder(self.game(), path), count)

    @_once
    def game_with_clips(self, path: Path) -> None:
        library = Library()
        library.add_files([real(path) for path in REAL_CLIPS])
        add_native_clips(copy_folder(GAME, path), retarget_all(library.motions, game_rig(), None), frames=(10, 145))

    @_once
    def race_with_human_set(self, path: Path) -> None:
        write_recipe(path, real(rig_file("human-bunny.glb")), 'height = 3.6\n[clips]\nhuman_set = "retarget"')
        racekit.build_race(path, game=self.game_with_clips())

    @_once
    def tables(self, path: Path, assets: int) -> None:
        """150 packages, whose records and segment lists have real sizes."""
        items = listed_items(assets)
        for number in range(150):
            write_package(path / f"pack{number}.tpac", items[number::150])

    @_once
    def log(self, path: Path, kind: str, suffix: str) -> None:
        """200 MB. Half of its lines matter."""
        lines = (
            "as_orc_warrior does not contain act_release_slashright_{}",
            "Render Requested: scene_thumbnail_{} with the default environment and no shadows",
            "Unable to find material plate_{}",
            "Could not find the event index for: event:/mission/combat/impact_{}",
        )
        with path.open("w", encoding="utf-8", newline="\r\n") as file:
            for start in itertools.count(0, 1000):
                names = (number % 50 if kind == "repeats" else number for number in range(start, start + 1000))
                file.writelines(f"[20:14:48.{n:03}] {lines[n % 4].format(name)}\n" for n, name in enumerate(names))
                if file.tell() >= 200_000_000:
                    break

    @_once
    def huge_package(self, path: Path, suffix: str) -> None:
        """2 GB, nearly all of it a hole in the file."""
        items, size = listed_items(2000), 2 << 30
        large = replace(items[0].segments[0], stored=Span(path, 0, size // len(items), ""))
        chunks = package_chunks(Package.of(NO_GUID, (replace(item, segments=(large,)) for item in items)))
        write_file(path, [next(chunks) for _ in range(len(items) + 1)])
        os.truncate(path, path.stat().st_size + size)

    @_once
    def masters(self, path: Path, count: int, suffix: str) -> None:
        """They name no skeleton, as the Kit leaves them."""
        write_package(
            path, [master_item("Bench", f"take_{n}", wiggle(70, seed=n), HUMAN, NO_GUID) for n in range(count)]
        )

    @_once
    def head(self, path: Path, side: int, suffix: str) -> None:
        parts = [
            MeshPart(sheet(name, side), stable_guid("Bench", kinds.MATERIAL, name))
            for name in ("head", "head.eye", "head.mouth")
        ]
        write_package(path, body_items("Bench", {"head": parts}, len(HUMAN), lods=False))


def listed_items(count: int) -> list[Item]:
    shapes = [(kinds.METAMESH, 1500, 11), (kinds.MATERIAL, 370, 0), (kinds.TEXTURE, 190, 1), (kinds.CLIP, 160, 1)]
    segment = Segment.of(NO_GUID, kinds.PIXELS, bytes(64))
    items = []
    for number in range(count):
        kind, record_size, segments = shapes[number % len(shapes)]
        name = f"empire_asset_number_{number}"
        items.append(Item(kind, stable_guid("bench", kind, name), name, bytes(record_size), (segment,) * segments))
    return items
