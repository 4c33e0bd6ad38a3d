"""Time `racekit morphs face` beside Blender. From the project's folder: python -m benchmarks.morphs [FBX...]

RACEKIT_BLENDER_PYTHON names a Python with bpy. Each time is the best of five whole processes, taken in turns.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.real_data import BLENDER_PYTHON, DATA, rig_file


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main(files):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "out.fbx"
        for file in files:
            ours = [sys.executable, "-m", "racekit", "morphs", "face", file, "-o", out, "--force"]
            commands = [[BLENDER_PYTHON, DATA.parent / "blender" / "blender_morphs.py", file, out], ours]
            runs = [[seconds(command) for command in (*commands, [*ours, "--unchanged"])] for _ in range(5)]
            blender, moving, unchanged = map(min, zip(*runs, strict=True))
            print(
                f"{file.name}: Blender {blender:.2f} s, unchanged {unchanged:.2f} s ({blender / unchanged:.1f}x), "
                f"moving {moving:.2f} s"
            )


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])] or [rig_file("Male_Adult_01.fbx"), rig_file("Orc.fbx")])
