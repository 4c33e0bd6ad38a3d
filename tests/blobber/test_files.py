"""Manifests, assembly and `racekit body`, on files."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from blobber.assembly import assemble
from blobber.creature import anchor_of, slot_of, socket_of
from blobber.files import creature_files, load_body
from racekit.api.body import check_body
from rig.body import Body
from rig.formats.files import encode_model
from rig.rotations import to_matrix
from rig.skeleton import Pose, Skeleton
from rig.skinning import posed
from tests.support.creatures import draft, write_draft_knobs


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("goblin")
    for name, content in creature_files(draft("goblin")).items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def manifest(written, tmp_path):
    return shutil.copytree(written, tmp_path / "gøblin") / "body.json"


def edit(path, change):
    table = json.loads(path.read_bytes())
    change(table)
    path.write_text(json.dumps(table), encoding="utf-8-sig")


def dying(assembly):
    model = assembly.model
    return posed(model.body, model.takes[4].load().poses(model.body.skeleton)[40]).positions


def test_files_assemble_as_the_body_in_memory_does(manifest):
    read, made = load_body(manifest.parent), assemble(draft("goblin"))
    assert sorted(read.model.body.skeleton.names) == sorted(made.model.body.skeleton.names)
    assert dying(read) == pytest.approx(dying(made), abs=1e-4)
    assert read.weapon.origin == pytest.approx(made.weapon.origin, abs=1e-5)
    assert (len(read.slots), len({slot.kind for slot in read.slots}), len(read.other_heads)) == (20, 13, 1)


@pytest.mark.parametrize("spelling", ["{name}.{S}", "{s}_{name}", "{side}_{name}"])
def test_a_strangers_body_with_other_spellings_axes_and_head_size(spelling, manifest):
    def spell(name):
        side = {"_l": "left", "_r": "right"}.get(name[-2:])
        return spelling.format(name=name[:-2], side=side, s=side[0], S=side[0].upper()) if side else name

    goblin = draft("goblin")
    old = goblin.body.body.skeleton
    axes = to_matrix(np.random.default_rng(1).normal(size=(len(old), 4)))
    new = Skeleton.from_pose(old.names, old.parents, Pose(axes, old.rest.positions))
    clips = []
    for clip in (take.load() for take in goblin.body.takes):
        pose = clip.poses(old)
        rotations, origins = Pose(pose.axes @ axes, pose.positions).local(old.parents)
        clips.append(replace(clip, rotations=rotations, origins=origins))
    body = Body(replace(new, names=tuple(map(spell, new.names))), goblin.body.body.meshes)
    manifest.with_name("body.glb").write_bytes(encode_model(body, ".glb", clips))
    head, doubled = (
        goblin.heads[0],
        (replace(c, origins=2 * c.origins) for c in (t.load() for t in goblin.heads[0].takes)),
    )
    (manifest.parent / "parts").mkdir()
    (manifest.parent / "parts/big.glb").write_bytes(encode_model(head.body.moved(scale=2), ".glb", list(doubled)))

    def fields(frame):
        return {key: getattr(frame, key) for key in frame.__struct_fields__} | {"bone": spell(frame.bone)}

    def change(table):
        table["slots"] = [fields(slot_of(box, new)) for box in assemble(goblin).slots]
        for name, socket in goblin.manifest.sockets.items():
            table["sockets"][name] = fields(socket_of(anchor_of(socket, old), new)) | {"size": socket.size}
        table["parts"]["heads"] = [{"model": "parts\\big.glb"}]

    edit(manifest, change)
    stranger = load_body(manifest)
    assert stranger.roles["l_foretwist"] == spell("forearm_l")
    assert dying(stranger) == pytest.approx(dying(assemble(goblin)), abs=1e-4)
    assert stranger.weapon.axes == pytest.approx(assemble(goblin).weapon.axes, abs=1e-4)
    assert check_body(manifest).passed


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda t: t.update(format=2, wings=[]), "of format 2, and this racekit reads up to format 1"),
        (lambda t: t.pop("model"), 'the key "model" is missing'),
        (lambda t: t.update(socket={}), 'Did you mean "sockets"'),
        (lambda t: t["sockets"]["neck"].update(orign=[0, 0, 0]), 'Did you mean "origin"'),
        (lambda t: t["parts"]["heads"][0].update(model="haed.glb"), 'no such file.\nDid you mean "head.glb"'),
        (lambda t: t["parts"]["heads"][0].update(height=0), "has the height 0.0; it must be from 0.001 to 100 m"),
        (lambda t: t["slots"][0].update(size=[1, -1, 1]), "size [1.0, -1.0, 1.0]; each side must be from 0.001"),
        (lambda t: t["slots"][0].update(origin=[0, 0, 1e9]), "the limit is 100 m"),
        (lambda t: t["slots"][0].update(x=[0, 0, 0]), "not a frame"),
        (lambda t: t["slots"][0].update(size=[1, 1]), "slots[0].size"),
    ],
)
def test_a_broken_manifest_gets_one_message(change, words, manifest, run):
    edit(manifest, change)
    result = run("body", "check", manifest)
    assert result.exit_code == 2
    assert words in result.output


@pytest.mark.parametrize("content", [b"", b'{"model": "body.glb",}', b"[]", "{}".encode("utf-16")])
def test_a_file_that_is_no_manifest(content, manifest, run):
    manifest.write_bytes(content)
    result = run("body", "check", manifest)
    assert result.exit_code == 2
    assert "body.json is not" in result.output


def test_a_head_too_thick_loads_with_a_note(manifest):
    assert load_body(manifest).model.notes == ()
    edit(manifest, lambda table: table["parts"]["heads"][0].update(height=0.4 * table["parts"]["heads"][0]["height"]))
    (note,) = load_body(manifest).model.notes
    assert note.startswith("head.glb: The head is too thick for its neck")
    assert "the limit is 1.5 mm" in note


def test_check_reports_a_broken_clause(manifest, run):
    assert run("body", "check", manifest).exit_code == 0
    edit(manifest, lambda table: table["sockets"]["neck"].update(bone="skull"))
    result = run("body", "check", manifest)
    assert result.exit_code == 1
    assert "The socket neck is on skull" in result.output
    report = json.loads(run("body", "check", manifest, "--json").stdout)
    assert [clause["name"] for clause in report["clauses"] if not clause["passed"]] == ["sockets"]


def test_new_builds_knobs_to_the_same_bytes_and_keeps_the_users_files(written, tmp_path, run):
    knobs = write_draft_knobs(tmp_path, "goblin")
    typed = knobs.read_bytes()
    assert run("body", "new", knobs).exit_code == 0
    assert knobs.read_bytes() == typed
    assert all((tmp_path / file.name).read_bytes() == file.read_bytes() for file in written.iterdir())

    refused = run("body", "new", "orc", "-o", tmp_path)
    assert (refused.exit_code, knobs.read_bytes()) == (2, typed)
    assert "with other knobs" in refused.output


@pytest.mark.parametrize("name", ["body.glb", "body.json"])
def test_new_replaces_only_its_own_files_unless_forced(name, tmp_path, run):
    knobs, folder = write_draft_knobs(tmp_path, "serpent"), tmp_path / "out"
    folder.mkdir()
    (folder / name).write_bytes(b"mine")
    assert run("body", "new", knobs, "-o", folder).exit_code == 2
    assert [file.read_bytes() for file in folder.iterdir()] == [b"mine"]
    assert json.loads(run("body", "new", knobs, "-o", folder, "--force", "--json").stdout)["height"] == 2
    assert run("body", "new", folder / "body.toml").exit_code == 0


def test_checking_knobs_compares_two_builds(tmp_path, monkeypatch):
    knobs = write_draft_knobs(tmp_path, "serpent")
    assert check_body(knobs).clauses[-1].name == "same-bytes"
    assert check_body(knobs).passed
    builds = iter([b"one", b"another"])
    monkeypatch.setattr("racekit.api.body.creature_files", lambda _: {"body.glb": next(builds)})
    assert check_body(knobs).clauses[-1].message == "body.glb came out differently."


def test_an_unknown_preset_names_the_nearest(run):
    result = run("body", "new", "hill-troll")
    assert result.exit_code == 2
    assert 'Did you mean "hill_troll"' in result.output
