"""Building again after an edit: the same module as from nothing, for less work."""

import os
import shutil
import threading
from dataclasses import dataclass, field, replace
from functools import cache
from random import Random

import pytest

import racekit
import racekit.build
from racekit_common import cache as result_cache
from rig.formats.files import encode_model
from tests.racekit.test_textures import write_painted
from tests.rig.formats.builders import image
from tests.support import motions
from tests.support.game import make_game
from tests.support.garments import tube, worn
from tests.support.races import model_bytes, snapshot, write_race
from tests.support.rigs import make_rig
from tests.support.stand_in_install import add_native_clips
from tests.support.weapons import club

RECIPE = """[body]
model = "body.gltf"
height = {height}
[monster]
hit_points = {hit_points}
[clips]
files = ["clips/*.glb"]
human_set = "retarget"
roles = {{ {roles} }}
[armour]
files = ["armour"]
[looks]
skin_tones = ["{tone}"]
[[weapons]]
id = "club"
file = "club.glb"
length = {length}
[[troops]]
id = "orc_guard"
name = "{name}"
level = {level}
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return add_native_clips(make_game(tmp_path_factory.mktemp("game")), frames=(4, 6))


@cache
def cuff(radius):
    return encode_model(worn(tube("cuff", "spine1", (1.1, 1.2), (radius, radius), columns=8)), ".glb")


@dataclass
class Project:
    folder: object
    keys: dict = field(default_factory=dict)

    @classmethod
    def start(cls, parent):
        keys = {"height": 2.0, "hit_points": 100, "roles": "", "tone": "#ffffff", "length": 1, "name": "A", "level": 5}
        project = cls(write_race(parent, "orc", RECIPE.format(**keys)), keys)
        write_painted(project.folder / "body.gltf", make_rig("mixamo"), "skin.png")
        project.put("club.glb", encode_model(worn(club()), ".glb"))
        for name in ("texture", "clip", "piece"):
            EDITS[name](project, 0)
        return project

    def set(self, **keys):
        self.keys |= keys
        write_race(self.folder.parent, "orc", RECIPE.format(**self.keys))

    def put(self, name, data):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(data)

    def clip(self, name, clip):
        self.put(f"clips/{name}.glb", encode_model(make_rig("bannerlord"), ".glb", [replace(clip, name=name)]))

    def damage(self, number):
        for file in sorted((self.folder / ".racekit/cache/orc").iterdir())[number % 2 :: 2]:
            file.write_bytes(file.read_bytes()[:-1]) if number % 3 else file.unlink()


EDITS = {
    "monster": lambda project, n: project.set(hit_points=100 + n),
    "level": lambda project, n: project.set(level=5 + n),
    "name": lambda project, n: project.set(name=f"Guard {n}"),
    "tone": lambda project, n: project.set(tone=f"#{n}{n}8080"),
    "height": lambda project, n: project.set(height=2 + n / 10),
    "weapon": lambda project, n: project.set(length=1 + n / 10),
    "role": lambda project, n: project.set(roles='run = "stroll"' if not project.keys["roles"] else ""),
    "texture": lambda project, n: project.put("skin.png", image(colour=(20 * n, 90, 90))),
    "model": lambda project, n: write_painted(
        project.folder / "body.gltf", make_rig("mixamo", legs=1 - n / 50), "skin.png"
    ),
    "clip": lambda project, n: project.clip("stroll", motions.walk(frames=20 + 2 * n)),
    "new clip": lambda project, n: project.clip("idle", motions.idle(frames=10 + n)),
    "piece": lambda project, n: project.put("armour/cuff.glb", cuff(0.2 + n / 100)),
    "new piece": lambda project, n: project.put(f"armour/belt_{n}.glb", cuff(0.3)),
    "damage": Project.damage,
}


def told(result):
    race = result.races[0]
    return result.all_notes, result.audit.findings, race.height, race.textures, race.armour, race.preview.read_bytes()


@pytest.mark.parametrize("seed", range(int(os.environ.get("RACEKIT_EDIT_SEEDS", "1"))))
def test_after_any_edits_a_warm_build_is_the_same_as_a_cold_one(tmp_path_factory, game, seed):
    random = Random(seed)
    edits = random.sample(list(EDITS), len(EDITS))
    project, aside = Project.start(tmp_path_factory.mktemp("warm")), tmp_path_factory.mktemp("aside")
    racekit.build_race(project.folder, game=game)
    for place, edit in enumerate(edits, 1):
        EDITS[edit](project, random.randint(1, 9))
        warm = racekit.build_race(project.folder, game=game)
        if place % 5 == 0 or place == len(edits):  # A cold build is slow.
            made, said = snapshot(warm.module), told(warm)
            for name in (".racekit", "build"):
                (project.folder / name).rename(aside / name)
            cold = racekit.build_race(project.folder, game=game)
            assert (snapshot(cold.module), told(cold)) == (made, said), edits[:place]
            for name in (".racekit", "build"):
                shutil.rmtree(project.folder / name)
                (aside / name).rename(project.folder / name)


@pytest.fixture
def worked(monkeypatch):
    """The names of the functions whose results were not in the cache."""
    names, key = set(), result_cache.content_key
    keep = result_cache._keep
    functions = {}

    def keyed(value):
        found = key(value)
        function = functions.get(value[0]) if len(value) == 2 else value[1].__name__
        functions[found] = value[2][0].__name__ if function == "_changes_by" else function
        return found

    monkeypatch.setattr(result_cache, "content_key", keyed)
    monkeypatch.setattr(
        result_cache, "_keep", lambda cache, key, *rest: names.add(functions[key]) or keep(cache, key, *rest)
    )
    return names


SLOW = {"with_bodies", "fit_physics", "with_meshes", "_converted", "own_clips", "with_weapons", "_picture"}


def test_an_edit_does_only_its_own_work_and_changes_only_its_own_files(tmp_path, game, worked):
    project = Project.start(tmp_path)
    module = racekit.build_race(project.folder, game=game).module
    assert worked >= SLOW

    def after(edit):
        worked.clear()
        before = {file: (file.stat().st_ino, file.stat().st_mtime_ns) for file in module.rglob("*.*")}
        EDITS[edit](project, 3)
        assert racekit.build_race(project.folder, game=game).rebuilt
        written = {file.name for file, then in before.items() if (file.stat().st_ino, file.stat().st_mtime_ns) != then}
        return worked & SLOW, written - {"racekit.json"}

    assert after("monster") == (set(), {"monsters.xml"})
    assert after("level") == (set(), {"troops.xml"})
    assert after("texture") == (SLOW - {"fit_physics", "_converted"}, {"orc.tpac"})
    assert after("clip") == ({"own_clips", "_picture"}, {"orc.tpac"})
    assert after("piece") == ({"_picture"}, {"orc.tpac"})
    assert after("role")[0] == {"own_clips", "_picture"}
    worked.clear()
    racekit.build_race(project.folder, game=game, force=True)
    assert worked >= SLOW


def test_a_preset_is_generated_once(tmp_path, worked):
    folder = write_race(tmp_path, "imp", '[body]\nmodel = "body.toml"')
    (folder / "body.toml").write_text('preset = "serpent"\ndetail = 0.3')
    racekit.build_race(folder)
    assert "_generated" in worked
    worked.clear()
    write_race(tmp_path, "imp", '[body]\nmodel = "body.toml"\nheight = 1.2')
    assert racekit.build_race(folder).races[0].height == pytest.approx(1.2, abs=0.05)
    assert "_generated" not in worked


def test_races_built_side_by_side_are_the_same_as_from_the_cache(tmp_path, monkeypatch):
    for id in ("elf", "orc"):
        write_race(tmp_path, id, '[output]\nmodule = "Folk"', body=True)
    (tmp_path / "orc/body.glb").write_bytes(model_bytes(legs=0.9))
    module = racekit.build_race(tmp_path / "elf").module
    cold = snapshot(module)
    assert not racekit.build_race(tmp_path / "elf").rebuilt
    shutil.rmtree(module)
    monkeypatch.setattr("racekit.steps.side_by_side.parallel_map", None)
    assert snapshot(racekit.build_race(tmp_path / "orc").module) == cold


def test_watching_builds_after_each_save_and_outlasts_a_mistake(tmp_path):
    folder = write_race(tmp_path, "orc", "scale = 1.5")
    builds = racekit.watch_races(folder)
    page = next(builds).builds[0].races[0].preview.with_suffix(".html")
    first = page.read_bytes()
    write_race(tmp_path, "orc", "scale = ")
    assert "race.toml" in next(builds).failures[0].cause
    threading.Timer(0.4, write_race, (tmp_path, "orc", "scale = 1.25")).start()
    assert next(builds).builds[0].races[0].min_scale == 1.25
    assert page.read_bytes() != first


def test_watching_sees_a_file_outside_the_folder_that_comes_later(tmp_path):
    builds = racekit.watch_races(write_race(tmp_path, "orc", '[body]\nmodel = "../art/body.glb"'))
    assert next(builds).failures
    (tmp_path / "art").mkdir()
    (tmp_path / "art/body.glb").write_bytes(model_bytes())
    assert next(builds).ok


def test_the_command_watches_until_it_is_stopped(tmp_path, run, monkeypatch):
    def stop(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr("time.sleep", stop)
    result = run("build", "--watch", write_race(tmp_path, "orc", "scale = 1.5"))
    assert result.exit_code == 0
    assert "preview.html" in result.output
    assert run("build", "--watch", tmp_path / "nowhere").exit_code == 2
