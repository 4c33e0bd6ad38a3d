"""How long `racekit tpac list` takes and how much memory it needs, and what a clip and a texture cost.

Run it as `python benchmarks/packages.py` on Linux or macOS. It makes its own packages in a temporary folder.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import replace
from pathlib import Path

ASSETS, PACKAGES = 40_000, 150
HUGE = 2 << 30


def write_packages(folder: Path) -> None:
    """An install's worth of tables, with records and segment lists of real sizes, and one sparse package of 2 GB."""
    from rig.files import write_file
    from tpactool import kinds
    from tpactool.guids import NO_GUID, stable_guid
    from tpactool.items import Item, Segment, Span
    from tpactool.package import Package, package_chunks

    shapes = [(kinds.METAMESH, 1500, 11), (kinds.MATERIAL, 370, 0), (kinds.TEXTURE, 190, 1), (kinds.CLIP, 160, 1)]
    segment = Segment.of(NO_GUID, kinds.PIXELS, bytes(64))
    items = []
    for number in range(ASSETS):
        kind, record_size, segments = shapes[number % len(shapes)]
        name = f"empire_asset_number_{number}"
        items.append(Item(kind, stable_guid("bench", kind, name), name, bytes(record_size), (segment,) * segments))
    for number in range(PACKAGES):
        write_file(folder / f"many/pack{number}.tpac", package_chunks(Package.of(NO_GUID, items[number::PACKAGES])))
    large = replace(segment, stored=Span(folder, 0, HUGE // 2000, ""))
    chunks = package_chunks(Package.of(NO_GUID, (replace(item, segments=(large,)) for item in items[:2000])))
    write_file(folder / "huge.tpac", [next(chunks) for _ in range(2001)])
    os.truncate(folder / "huge.tpac", (folder / "huge.tpac").stat().st_size + HUGE)


def time_command(label: str, *words: object) -> None:
    runs = []
    for _ in range(9):
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "racekit", *map(str, words)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{label} failed")
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    wall, cpu, memory = map(min, zip(*runs, strict=True))
    print(f"{label}: {wall:.3f} s, {cpu:.3f} s of CPU, {memory / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB")


def time_calls(folder: Path) -> None:
    import numpy as np
    from PIL import Image

    from racekit.api.packages import list_assets
    from rig.arrays import unit
    from rig.clip import Clip
    from rig.colour import encode_texture
    from rig.human import HUMAN
    from rig.material import Material
    from tpactool import kinds
    from tpactool.animations import clip_item, master_item, read_clip, read_master
    from tpactool.formats.clip import ClipRecord
    from tpactool.index import AssetIndex
    from tpactool.materials import material_items

    random = np.random.default_rng(0)
    rotations = unit(HUMAN.rotations + random.normal(0, 0.02, (70, len(HUMAN), 4)).cumsum(axis=0))
    clip = Clip.from_root_motion("clip", HUMAN, rotations, random.normal(0, 0.1, (70, 3)))
    record = ClipRecord(duration=2.3, start=0, end=69)
    master = master_item("bench", "master", clip, HUMAN, kinds.HUMAN_SKELETON)
    played = clip_item("bench", "clip", record, master, clip, HUMAN)
    noise = Image.fromarray(random.integers(0, 256, (512, 512, 3), np.uint8)).resize((4096, 4096))
    material = Material("skin", colour_map=encode_texture("skin", np.asarray(noise)))
    calls = {
        "read the tables": lambda: AssetIndex.of_packages((folder / "many").iterdir()),
        "list_assets": lambda: list_assets(folder / "many"),
        "read a master of 70 frames": lambda: read_master(master, HUMAN),
        "write it": lambda: master_item("bench", "master", clip, HUMAN, kinds.HUMAN_SKELETON),
        "encode its clip": lambda: clip_item("bench", "clip", record, master, clip, HUMAN),
        "decode that": lambda: read_clip(played, HUMAN),
        "a 4096 x 4096 PNG to DXT1 with mips": lambda: material_items("bench", {"skin": material}),
    }
    for label, call in calls.items():
        print(f"{label}: {1000 * min(timeit.repeat(call, 'import gc; gc.enable()', number=1, repeat=5)):.2f} ms")


def main() -> None:
    if len(sys.argv) > 1:
        return write_packages(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own, since a child's peak memory starts at its parent's.
        subprocess.run([sys.executable, __file__, scratch], check=True)
        folder = Path(scratch)
        time_command(f"list {ASSETS} assets in {PACKAGES} packages", "tpac", "list", folder / "many")
        time_command("the same with --json", "tpac", "list", "--json", folder / "many")
        time_command("the same with --name", "tpac", "list", "--name", "number_777", folder / "many")
        time_command("list a package of 2 GB", "tpac", "list", folder / "huge.tpac")
        return time_calls(folder)


if __name__ == "__main__":
    main()
