"""The size of a very large race's preview page, and how long Chromium takes to show it.

Run it from the project's folder: python -m benchmarks.page [FOLDER]
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from lxml import etree
from lxml.builder import E

import racekit
from rig import Material, encode_texture
from rig.human import HUMAN
from tests.support import motions
from tests.support.browser import Viewer, chromium
from tests.support.packages import sheet, write_package
from tests.support.pages import clip_items, write_horde
from tpactool import MeshPart, body_items

CLIPS, FRAMES = 4000, 60
ITEMS, SIDE, TEXTURES = 300, 55, 30  # 3,025 vertices an item


def write_large_race(folder: Path) -> tuple[Path, Path]:
    game, grum = write_horde(folder)
    module, random = racekit.build_race(grum, game=game).module, np.random.default_rng(0)
    walk = motions.walk(frames=FRAMES)
    clips = (replace(walk, name=f"grum_clip_{n}", origins=walk.origins * (1 + n / 1e5)) for n in range(CLIPS))
    write_package(module / "AssetPackages/clips.tpac", [clip_items("horde", clip)[1] for clip in clips])
    images = (
        random.integers(256, size=(128, 128, 3), dtype=np.uint8).repeat(4, 0).repeat(4, 1) for _ in range(TEXTURES)
    )
    materials = [Material(f"m{n}", colour_map=encode_texture(f"t{n}", image)) for n, image in enumerate(images)]
    sheets = (sheet(side=SIDE, material=materials[n % TEXTURES]) for n in range(ITEMS))
    meshes = {
        f"grum_item_{n}": [MeshPart(replace(one, positions=one.positions + n / 1e4))] for n, one in enumerate(sheets)
    }
    write_package(
        module / "AssetPackages/items.tpac", body_items("horde", meshes, len(HUMAN), lods=False, prefix="many")
    )
    items = etree.parse(module / "ModuleData/items.xml")
    items.getroot().extend(E.Item(E.ItemComponent(E.Armor()), id=id, mesh=id, Type="BodyArmor") for id in meshes)
    items.write(module / "ModuleData/items.xml")
    return game, grum


def browser_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def main(folder: Path) -> None:
    game, grum = write_large_race(folder)
    start = time.process_time()
    *_, preview = racekit.preview_race(grum, game=game)
    print(f"Written in {time.process_time() - start:.1f} s of CPU: {preview.page.stat().st_size / 1e6:.1f} MB")
    print(*preview.notes, sep="\n")
    with chromium() as browser:
        viewer = Viewer(browser)
        for _ in range(3):
            start, used = time.perf_counter(), browser_seconds()
            viewer.open(preview.page, 1280, 720)
            print(f"Opened in {time.perf_counter() - start:.1f} s, with {browser_seconds() - used:.1f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
