"""How made cloth behaves under real runs, on the delivered packages: python -m benchmarks.cloth [MODEL...]"""

import sys
import tempfile
from pathlib import Path

import racekit
from tests.support.cloth import delivered_man, human_clip, measure_cloth
from tests.support.races import write_race
from tests.support.real_data import DATA, rig_file

BODIES = DATA / "bodies"
CLOTH = {"kaykit_knight.glb": "*Cape", "m2m_sophia_skirt.glb": "Skirt*", "kaykit2_ranger/kaykit2_ranger.fbx": "*Cape*"}
RUNS = [(rig_file("run.fbx"), None), *((BODIES / "kaykit_knight.glb", name) for name in ("Running_A", "Running_B"))]


def main(models):
    print("model, run: pins' drift, most stretch, share in the legs and depth, the same below the hips")
    for model in models:
        with tempfile.TemporaryDirectory() as folder:
            text = f'[body]\nmodel = "{(BODIES / model).as_posix()}"\nheight = 1.8\ncloth = ["{CLOTH[model]}"]'
            man = delivered_man(racekit.build_race(write_race(Path(folder), "elf", text)).module, "elf")
        for path, name in RUNS:
            one = measure_cloth(*man, human_clip(path, name))
            print(
                f"{model}, {name or path.name}: {1000 * one.pin_drift:.1f} mm, {one.stretch:.1%}, "
                f"{one.in_legs:.1%} {100 * one.depth:.1f} cm, {one.in_lower_legs:.1%} {100 * one.lower_depth:.1f} cm"
            )


if __name__ == "__main__":
    main(sys.argv[1:] or CLOTH)
