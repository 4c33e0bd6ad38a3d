"""Time and check retargeting on real files. From the project's folder: python -m benchmarks.clips [PART...]

quality    every real clip onto every real humanoid, measured on the written files
blender    50 clips into one FBX, beside the same job in Blender (set RACEKIT_BLENDER_PYTHON)
human-set  a build that converts a stand-in for every human clip of the game
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from racekit.api.retargeting import retarget_clips
from racekit.clips.carrying import carry
from racekit.clips.figures import game_figure
from racekit.clips.library import Library
from rig.body import Body
from rig.errors import RacekitError
from rig.formats import READ_SUFFIXES, write_model
from rig.human import HUMAN
from rig.rotations import to_quaternion
from rig.skeleton import Skeleton
from tests.support.real_data import BLENDER_PYTHON, DATA, GAME, SORCERERS, rig_file
from tests.support.stand_in_install import add_native_clips
from tpactool import kinds
from tpactool.formats.clip import ClipRecord
from tpactool.index import AssetIndex

FIFTY = rig_file("human-base-animations.glb")
SOURCES = [FIFTY, *map(rig_file, ["walk.fbx", "run.fbx", "01_01.bvh"]), SORCERERS]
LIMITS = {"foot error, mm": 5, "slide, mm": 1, "under ground, mm": 10, "jump, degrees": 15}
RACEKIT = [sys.executable, "-m", "racekit"]


def hill_troll(folder):
    table = np.loadtxt(DATA / "skeletons" / "hill_troll_skeleton.tsv", skiprows=1, usecols=range(2, 14))
    skeleton = Skeleton(HUMAN.names, HUMAN.parents, to_quaternion(table[:, :9].reshape(-1, 3, 3).mT), table[:, 9:])
    write_model(folder / "hill_troll.fbx", Body(skeleton, ()))
    return folder / "hill_troll.fbx"


def quality(folder):
    print(f"{'Worst (clips over the limit)':40}", *(f"{name:>18}" for name in LIMITS))
    rigs = [path for path in sorted((DATA / "rigs").rglob("*")) if path.suffix in READ_SUFFIXES]
    everything = []
    for rig in [hill_troll(folder), *rigs]:
        try:
            clips = retarget_clips(SOURCES, rig, folder / "out.fbx").clips
        except RacekitError:
            continue  # no humanoid
        measures = [clip.measures for clip in clips if clip.measures and clip.measures.feet]
        rows = np.array([[1e3 * m.feet.error, 1e3 * m.feet.slide, 1e3 * m.feet.penetration, m.jump] for m in measures])
        everything.append(rows)
        over = (rows > list(LIMITS.values())).sum(axis=0)
        print(f"{rig.name:40}", *(f"{a:13.1f} ({b:2})" for a, b in zip(rows.max(axis=0), over, strict=True)))
    rows = np.concatenate(everything)
    print(
        f"{len(rows)} pairs on {len(everything)} rigs; within the limits:", (rows <= list(LIMITS.values())).sum(axis=0)
    )


def run(command):
    """Its output, its wall and CPU seconds, and the most memory that it and its workers held together."""
    with tempfile.TemporaryFile() as output:
        start, peak, cpu = time.perf_counter(), 0, {}
        process = psutil.Popen([str(word) for word in command], stdout=output)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                cpu |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            except psutil.Error:
                continue
            time.sleep(0.1)
        seconds = time.perf_counter() - start
        output.seek(0)
        return output.read(), seconds, sum(cpu.values()), peak


def blender(folder):
    script = DATA.parent / "blender" / "blender_retarget.py"
    for target in (hill_troll(folder), rig_file("human-male.glb")):
        ours = [*RACEKIT, "retarget", FIFTY, "--to", target, "-o", folder / "ours.fbx"]
        theirs = [BLENDER_PYTHON, script, target, FIFTY, folder / "theirs.fbx"]
        # In turns, so that a busy spell slows both.
        fast, slow = np.min([[best_time(ours, 3), best_time(theirs, 1)] for _ in range(3)], axis=0)
        print(f"onto {target.name}: racekit {fast:.2f} s, Blender {slow:.2f} s, {slow / fast:.1f}x")


def best_time(command, repeats):
    """Each run writes its file, the command's last word, afresh."""
    job = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
    return min(timeit.repeat(job, setup=partial(command[-1].unlink, missing_ok=True), number=1, repeat=repeats))


def human_set(folder):
    game = folder / "game"
    shutil.copytree(GAME, game, copy_function=shutil.copyfile)
    (game / "Modules" / "Native").chmod(0o755)
    library = Library()
    library.add_files(SOURCES)
    add_native_clips(game, carry(library.motions, game_figure(), None), frames=(10, 145))
    index = AssetIndex.of_modules([game / "Modules" / "Native"])
    records = [ClipRecord.of(index.load(entry)) for entry in index.of_kind(kinds.CLIP)]
    print(f"{len(records)} clips, {sum(abs(record.end - record.start) + 1 for record in records):.0f} frames")
    (folder / "brute").mkdir()
    model = json.dumps(str(rig_file("human-bunny.glb")))
    recipe = f'id = "brute"\n[body]\nmodel = {model}\nheight = 3.6\n[clips]\nhuman_set = "retarget"\n'
    (folder / "brute" / "race.toml").write_text(recipe)
    output, seconds, cpu, peak = run([*RACEKIT, "build", folder / "brute", "--game", game])
    print(output.decode(), f"whole build: {seconds:.1f} s ({cpu:.1f} s of CPU), {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    parts = {"quality": quality, "blender": blender, "human-set": human_set}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
