import shutil
from dataclasses import replace

import numpy as np
import pytest

from audit.catalogue import RULES
from physics.biped import BIPED
from racekit import check_channels
from rig.body import Body
from rig.clip import Clip
from rig.formats.files import encode_model
from rig.human import HUMAN, played_on
from rig.mesh import Morph
from rig.ragdoll import BonePhysics
from rig.rotations import about, multiply
from rig.skeleton import Pose, Skeleton
from tests.audit.test_engine_rules import CASES as ENGINE_CASES
from tests.support.audit_cases import Case, check
from tests.support.audited import (
    MONSTERS,
    SETS,
    SKINS,
    Orc,
    box_mesh,
    clip_items,
    gait_usage,
    metamesh,
    walk,
    with_bone,
)
from tests.support.packages import write_package
from tpactool import kinds
from tpactool.animations import clip_item, master_item
from tpactool.formats.clip import ClipRecord, Usage
from tpactool.formats.edit_data import EditData
from tpactool.formats.master import MasterKeys, MasterRecord
from tpactool.formats.material import MaterialRecord
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.optimized import Optimized
from tpactool.formats.skeleton import SkeletonDefinition, SkeletonPhysics
from tpactool.formats.texture import TextureRecord
from tpactool.formats.vertex_stream import VertexStream
from tpactool.guids import NO_GUID
from tpactool.layout import FbxSource
from tpactool.meshes import MeshPart, metamesh_item
from tpactool.package import read_package
from tpactool.skeletons import read_physics, skeleton_item

PACKAGE = "AssetPackages/Orcs.tpac"


def change(name, layout, edit=None, **fields):
    return lambda orc: orc.change(name, layout, edit, **fields)


def both(*changes):
    return lambda orc: [step(orc) for step in changes]


def sub(path, old, new):
    return lambda orc: orc.sub(path, old, new, 0)


def put(make):
    return lambda orc: orc.items.update({item.name: item for item in make(orc)})


def after(step):
    return lambda orc: orc.after.append(step)


def editable(orc):
    orc.sources = []


def bones(edit):
    return change("orc_skeleton", SkeletonDefinition, lambda record: replace(record, bones=tuple(edit(record.bones))))


def body_of(bone, **fields):
    def edit(record):
        return replace(record, bodies=tuple(replace(b, **fields) if b.bone == bone else b for b in record.bodies))

    return change("orc_skeleton", SkeletonPhysics, edit)


def joints(edit):
    return change("orc_skeleton", SkeletonPhysics, lambda record: replace(record, joints=tuple(edit(record.joints))))


def part_of(name, **fields):
    return change(name, MetameshRecord, lambda record: replace(record, meshes=(replace(record.meshes[0], **fields),)))


def reposed(bone, turn=0.0, shift=(0, 0, 0)):
    """The skeleton with one bone turned about its Z axis or moved, and all the others where they were."""

    def make(orc):
        axes, positions, number = HUMAN.rest.axes.copy(), HUMAN.rest.positions.copy(), HUMAN.index(bone)
        cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
        axes[number] = axes[number] @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
        positions[number] += shift
        skeleton = Skeleton.from_pose(HUMAN.names, HUMAN.parents, Pose(axes, positions))
        return [skeleton_item("Orcs", "orc_skeleton", skeleton, read_physics(orc.items["orc_skeleton"]))]

    return put(make)


def mesh(name, *parts):
    return put(lambda orc: [metamesh(name, *parts)])


def bytes_of(edit):
    return after(lambda folder: (folder / PACKAGE).write_bytes(edit((folder / PACKAGE).read_bytes())))


def pad(folder):
    """Leave a gap after the first piece of data, by giving the second a copy at the file's end."""
    data, span = (
        (folder / PACKAGE).read_bytes(),
        [s.stored for i in read_package(folder / PACKAGE).items for s in i.segments][1],
    )
    moved = data.replace(span.offset.to_bytes(8, "little"), len(data).to_bytes(8, "little"), 1)
    (folder / PACKAGE).write_bytes(moved + span.read())


def restore_old_cache(folder, orc):
    """Change a mesh after its cache was made."""
    old = shutil.copytree(folder / "RuntimeDataCache", folder.parent / "old")
    orc.after.clear()
    orc.change("orc_body", EditData, lambda data: replace(data, smoothing_groups=np.ones(3, int)))
    shutil.copytree(old, orc.write(folder) / "RuntimeDataCache", dirs_exist_ok=True)


def from_fbx(name, skeleton=HUMAN, clips=()):
    def damage(orc):
        data = encode_model(Body(skeleton, (box_mesh(["head"]),)), ".fbx", clips)
        orc.sources = [FbxSource("orc.fbx", data, (orc.items[name].guid,))]

    return damage


def edited_fbx(name, skeleton, mesh):
    data = encode_model(Body(skeleton, (replace(mesh, name=name),)), ".fbx")
    return both(from_fbx(name), after(lambda folder: (folder / "AssetSources/orc.fbx").write_bytes(data)))


def second_package(make):
    return lambda orc: orc.after.append(lambda folder: write_package(folder / "AssetPackages/z.tpac", [make(orc)]))


def first_of(kind):
    return lambda orc: next(item.name for item in orc.items.values() if item.kind == kind)


def texture(**fields):
    return lambda orc: orc.change(first_of(kinds.TEXTURE)(orc), TextureRecord, **fields)


def halved_keys(keys):
    first = keys.bones[0]
    return replace(
        keys,
        bones=(first._replace(rotation=first.rotation._replace(values=first.rotation.values / 2)), *keys.bones[1:]),
    )


def zeroed_frame(data):
    return replace(data, frames=(replace(data.frames[0], positions=0 * data.frames[0].positions), *data.frames[1:]))


def light_weights(data):
    skin = data.skin.copy()
    skin["weights"] /= 2
    return replace(data, skin=skin)


def drifting(clip):
    return replace(clip, origins=clip.origins + np.linspace(0, 1, len(clip))[:, None, None] * [0, 1, 0])


def unclosed(clip):
    rotations = clip.rotations.copy()
    rotations[-1, 13] = multiply(rotations[-1, 13], about(np.array([1.0, 0, 0]), 0.2))
    return replace(clip, rotations=rotations)


FEET, HEAD = box_mesh(["l_foot", "r_foot"]), box_mesh(["head", "neck"], 101)
CHEST = box_mesh(["spine2", "neck"], 101)
TWITCH = replace(CHEST, morphs=(*CHEST.morphs[1:], Morph("a", np.full_like(CHEST.positions, 0.01))))
LEAFY = Skeleton((*HUMAN.names, "head_end"), np.append(HUMAN.parents, 13), HUMAN.rotations[[*range(28), 13]],
                 HUMAN.origins[[*range(28), 13]])  # fmt: skip
LEGS = Skeleton(HUMAN.names[:9], HUMAN.parents[:9], HUMAN.rotations[:9], HUMAN.origins[:9])
HALF_WEIGHTED = replace(FEET, weights=np.repeat([[1.0], [0.0]], 8, axis=0))
THREE_USAGES = (*gait_usage(), *gait_usage(), Usage(kind="blend", values=(0, 1)))

# fmt: off
CASES = [
    Case("skin-mesh-missing", sub(SKINS, '"orc_body"', '"orc_bod"'), 'Did you mean "orc_body"'),
    Case("set-skeleton-missing", lambda orc: orc.items.pop("orc_skeleton"), "in no package"),
    Case("clip-missing", sub(SETS, '"orc_cheer"', '"orc_chear"'), 'Did you mean "orc_cheer"'),
    Case("melee-clip-unkeyed", change("orc_swing", ClipRecord, blends_with_animation=""), "no melee key"),
    Case("monster-bone-unknown", sub(MONSTERS, '"pelvis"', '"hips"'), "orc_skeleton lacks"),

    Case("package-corrupt", bytes_of(lambda data: data[:-100]), "damaged"),
    Case("package-corrupt", bytes_of(lambda data: b"JUNK" + data[4:]), "TPAC"),
    Case("package-corrupt", put(lambda orc: [orc.items["orc_feet"].with_metadata(b"\1\0\0\0")]), "orc_feet"),
    Case("package-padded", after(pad), "gap at offset"),
    Case("hash-stale", put(lambda orc: [replace(orc.items["orc_body"], stored_checksum=5)]), "does not match"),
    Case("hash-stale", put(lambda orc: [replace(orc.items["orc_body"], stored_checksum=0)]), "no hash", "remark"),
    Case("tree-shadowed", both(sub(SETS, '"orc_swing"', '"release_overswing_1h"'), after(
         lambda folder: [(folder / name).mkdir() for name in ("Assets", "AssetSources")])), "orc_"),
    Case("tree-shadowed", after(lambda folder: (folder / "Assets").mkdir()), "beside", "warning"),
    Case("tree-unread", after(lambda folder: (folder / "AssetPackages").rename(folder / "DsAssetPackages")),
         "DsAssetPackages alone"),
    Case("cache-missing", both(editable, lambda orc: orc.drop("orc_body", kinds.VERTEX_STREAM)), "vertex stream"),
    Case("cache-stale", both(editable, lambda orc: orc.after.append(lambda folder: restore_old_cache(folder, orc))),
         "orc_body"),
    Case("cache-stale", both(editable, after(lambda folder: (folder / "RuntimeDataCache/A.rdc").touch())),
         "no package", "remark"),
    Case("guid-clash", second_package(lambda orc: replace(orc.items["orc_body"], name="elf_body")), "orc_body"),
    Case("name-clash", second_package(lambda orc: replace(orc.items["orc_feet"], guid=b"1" * 16)), "orc_feet"),
    Case("name-clash", put(lambda orc: clip_items("cheer_1", walk(0.0, 3))[1:]), "Native's", "error"),

    Case("bone-count", both(bones(lambda all: all + all[1:] * 2)), "82 bones",
         also=("body-invalid", "master-invalid", "clip-too-few-bones")),
    Case("bone-order", bones(lambda all: [replace(b, parent=0) if b.name == "l_calf" else b for b in all]), "l_calf",
         also=("hit-cover-low", "mesh-off-skeleton")),
    Case("bone-order", body_of("head", bone_type=""), "biped_head"),
    Case("rest-frame-invalid", bones(lambda all: [replace(b, frame=b.frame * 100) for b in all[:1]] + [*all[1:]]),
         "scaled"),
    Case("rest-unlike-human", reposed("l_upperarm_twist", 19), "19° off its limb"),
    Case("rest-unlike-human", reposed("neck", 45), "45° from the human's"),
    Case("monster-bone-root", sub(MONSTERS, '"r_finger0"', '"pelvis"'), "main_hand_item_bone"),
    Case("monster-bone-root", sub(MONSTERS, "pelvis_bone", "body_rotation_reference_bone"), "freezes", "error"),
    Case("grip-off-hand", reposed("r_finger0", shift=(0, 0.3, 0)), "r_finger0"),
    Case("physics-empty", lambda orc: orc.drop("orc_skeleton", kinds.SKELETON_PHYSICS), "no hit capsules"),
    Case("physics-empty", change("orc_skeleton", SkeletonPhysics, usage="other"), '"other"'),
    Case("body-invalid", body_of("head", mass=0), "no mass"),
    Case("body-invalid", body_of("head", hit_end=(np.nan, 0, 0, 1)), "not of finite size"),
    Case("body-invalid", body_of("spine", hit_radius=0.001), "under 5 mm", "warning"),
    Case("ragdoll-bone-bare", sub(MONSTERS, " pelvis_bone", ' ragdoll_fall_sound_bone_0="l_toe0" pelvis_bone'),
         "l_toe0"),
    Case("joint-invalid", joints(lambda all: [*all, replace(all[0], child="tail")]), '"tail"'),
    Case("joint-invalid", joints(lambda all: [replace(all[0], rotation=(0, 0, 0, 0)), *all[1:]]), "not a rotation"),
    Case("hit-bone-no-ik", body_of("l_toe0", hit_radius=0.05, body_part="legs"), "l_toe0"),
    Case("look-chain-broken", both(sub(MONSTERS, " pelvis_bone", ' spine_lower_bone="spine" pelvis_bone'),
         joints(lambda all: [j for j in all if (j.kind, j.child) != ("d6", "neck")])), "neck has no d6"),
    Case("hit-cover-low", both(*(body_of(f"{side}_calf", hit_radius=-1) for side in "lr")), "88%"),

    Case("mesh-data-mismatch", part_of("orc_body", vertex_count=3), "its record says"),
    Case("mesh-data-mismatch", change("orc_feet", VertexStream, lambda s: replace(s, indices=s.indices + 99)), "uses"),
    Case("skin-weights-bad", change("orc_feet", EditData, light_weights), "do not add up"),
    Case("skin-weights-bad", change("orc_feet", VertexStream, lambda s: replace(s, bones=s.bones + 28)), "has 28"),
    Case("mesh-off-skeleton", mesh("orc_feet", replace(FEET, positions=FEET.positions * 100)), "l_foot",
         also=("hit-cover-low",)),
    Case("seam-open", mesh("orc_head", replace(CHEST, bones=CHEST.bones + 1)), "different weights"),
    Case("seam-open", mesh("orc_head", TWITCH), "morph frame 100"),
    Case("face-mesh-empty", change("orc_head", MetameshRecord, meshes=()), "orc_head"),
    Case("cloth-without-data", part_of("orc_body", flags=("uses_cloth_simulation",)), "cloth"),
    Case("face-morphs-missing", mesh("orc_head", replace(HEAD, morphs=())), "no morph frames"),
    Case("face-morphs-missing", mesh("orc_head", replace(HEAD, morphs=HEAD.morphs[:60])), "60", "warning"),
    Case("morph-invalid", change("orc_hands", EditData, zeroed_frame), "all zeros"),
    Case("morph-invalid", part_of("orc_head", frame_count=102), "102"),
    Case("face-tags-missing", mesh("orc_head", HEAD, HEAD), "2 parts"),
    Case("hand-morphs-missing", mesh("orc_hands", box_mesh(["l_hand", "r_hand"])), "0 of the 26"),
    Case("material-unresolved", part_of("orc_feet", imported_material=b"1" * 16), "orc_feet"),
    Case("material-unresolved", lambda orc: orc.items.pop(first_of(kinds.TEXTURE)(orc)), "texture"),
    Case("material-unresolved", sub(SKINS, '"face_1"', '"orc_face"'), '"orc_face"'),
    Case("material-incomplete", change("orc_skin", MaterialRecord, vertex_layout=("bumpmap",)), "skinning"),
    Case("material-incomplete", change("orc_skin", MaterialRecord, textures=()), "slot 4", "warning"),
    Case("alpha-cut-away", both(mesh("orc_feet", replace(FEET, colours=np.zeros((16, 4)))),
         change("orc_skin", MaterialRecord, shader_flags=("alpha_test",), alpha_threshold=0.5)), "100%"),
    Case("texture-invalid", texture(pixel_hash=1), "hash"),
    Case("texture-invalid", texture(width=512), "bytes of pixels"),

    Case("master-invalid", change("orc_cheer_master", MasterKeys, lambda k: replace(k, bones=k.bones[1:])),
         "27 tracks"),
    Case("master-invalid", change("orc_cheer_master", MasterKeys, halved_keys), "unit length"),
    Case("master-invalid", change("orc_cheer_master", MasterRecord, skeleton=NO_GUID), "owner", "warning"),
    Case("clip-range-invalid", change("orc_cheer", ClipRecord, duration=0), "lasts 0 s"),
    Case("clip-range-invalid", change("orc_cheer", ClipRecord, end=4), "ends at 2"),
    Case("clip-range-invalid", lambda orc: orc.items.pop("orc_cheer_master"), "in no package", "warning"),
    Case("clip-segment-invalid", lambda orc: orc.drop("orc_cheer", kinds.OPTIMIZED), "no optimized keys"),
    Case("clip-segment-invalid", change("orc_cheer", Optimized, runtime_size=1), "run-time size of 1"),
    Case("clip-name-overflow", put(lambda orc: [replace(orc.items["orc_cheer"], name="é" * 32, guid=b"1" * 16)]),
         "64 bytes"),
    Case("gait-usage-missing", change("orc_walk", ClipRecord, usages=()), "act_walk_forward_unarmed"),
    Case("gait-usage-missing", change("orc_walk", ClipRecord, usages=gait_usage(0)), "no distance", "warning"),
    Case("gait-travel-wrong", change("orc_walk", ClipRecord, usages=gait_usage(1.3)), "states 1.30 m"),
    Case("gait-travel-wrong", put(lambda orc: clip_items("orc_walk", drifting(walk()), usages=gait_usage())), "root"),
    Case("gait-travel-wrong", put(lambda orc: clip_items("orc_walk", unclosed(walk()), usages=gait_usage())), "11°"),
    Case("swing-key-foreign", change("orc_swing", ClipRecord, blends_with_animation="release_overswing_1h"), "key"),
    Case("combat-parameter-bad", change("orc_swing", ClipRecord, combat_parameter=""), "no combat parameter"),
    Case("combat-parameter-bad", change("orc_swing", ClipRecord, combat_parameter="1h_upp"), 'Did you mean "1h_up"'),
    Case("partner-missing", change("orc_swing", ClipRecord, continue_to_action="act_sit_1"), "act_sit_1"),
    Case("flag-needs-data", change("orc_walk", ClipRecord, flags=("align_with_ground",), usages=THREE_USAGES), "blend"),
    Case("flag-needs-data", change("orc_swing", ClipRecord, flags=("enforce_weapon_tip_with_rope_relaxed",)),
         "orc_swing_weapon"),
    Case("clip-settings-lost", change("orc_cheer", ClipRecord, flags=(), priority=1), "cyclic and its priority of 64"),
    Case("clip-settings-lost", change("orc_cheer", ClipRecord, left_hand_pose=5), "hand pose"),
    Case("fbx-takes-unfit", from_fbx("orc_walk_master", clips=[walk(), replace(walk(), name="b")]), "2 takes"),
    Case("fbx-takes-unfit", from_fbx("orc_walk_master", clips=[replace(walk(), origins=walk().origins + 0.2)]), "rest"),
    Case("bone-count", edited_fbx("orc_skeleton", LEGS, FEET), "now it has 9 bones", "warning"),
    Case("bone-order", edited_fbx("orc_skeleton", replace(HUMAN, names=HUMAN.names[::-1]), FEET), "bone 0", "warning"),
    Case("skin-weights-bad", edited_fbx("orc_feet", HUMAN, HALF_WEIGHTED), "8 of its vertices", "warning"),
    Case("face-morphs-missing", edited_fbx("orc_head", HUMAN, replace(HEAD, morphs=())), "0 of the 101", "warning"),
    Case("fbx-rig-unfit", from_fbx("orc_skeleton", LEAFY), "head_end"),
]
# fmt: on


@pytest.fixture
def orc(full_game):
    return Orc(full_game, assets=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_a_known_fault_is_found(case, orc, audit, full_game):
    case.damage(orc)
    check(case, audit(orc, game=full_game), RULES[case.rule].severity)


def test_every_rule_on_assets_has_a_known_fault():
    own_files = ("Bodies in motion", "Extra bones", "Cloth")
    rules = {name for name, rule in RULES.items() if rule.group == "assets" and rule.topic not in own_files}
    elsewhere = {"armour-hides-race"}  # It needs only XML.
    assert rules - {case.rule for case in (*CASES, *ENGINE_CASES)} == elsewhere


@pytest.mark.parametrize(
    "layout", [lambda orc: None, from_fbx("orc_skeleton"), from_fbx("orc_walk_master", clips=[walk()])]
)
def test_the_sound_race_has_no_finding_and_nothing_unchecked(layout, orc, audit, full_game):
    layout(orc)
    report = audit(orc, game=full_game)
    assert (report.findings, report.unchecked) == ((), ())


def test_what_may_be_in_absent_packages_of_the_game_is_unchecked(orc, audit):
    part_of("orc_feet", imported_material=b"1" * 16)(orc)
    report = audit(orc)
    assert not report.findings
    assert {"material-unresolved", "clip-settings-lost"} <= {row.rule for row in report.unchecked}


def test_a_record_of_a_newer_kit_is_unchecked_and_not_corrupt(orc, audit, full_game):
    orc.items["orc_body"] = orc.items["orc_body"].with_metadata(b"\x09" + orc.items["orc_body"].metadata[1:])
    report = audit(orc, game=full_game)
    assert not report.findings
    assert "skin-weights-bad" in {row.rule for row in report.unchecked}


def test_assets_that_no_race_uses_are_left_alone(orc, audit, full_game):
    put(lambda orc: [metamesh("orc_hut", replace(FEET, positions=FEET.positions * 100))])(orc)
    assert not audit(orc, game=full_game).findings


def test_with_no_game_the_packages_are_still_checked(orc, audit):
    body_of("l_toe0", hit_radius=0.05, body_part="legs")(orc)
    assert [finding.rule for finding in audit(orc, game=None).findings] == ["hit-bone-no-ik"]


@pytest.mark.parametrize(("frames", "grades"), [(0, ["error"]), (50, ["warning"]), (101, [])])
def test_the_audit_and_morphs_check_grade_a_head_alike(frames, grades, orc, audit, full_game, tmp_path):
    mesh("orc_head", replace(HEAD, morphs=HEAD.morphs[:frames]))(orc)
    assert [finding.severity for finding in audit(orc, game=full_game).findings] == grades
    (head,) = (found for found in check_channels(tmp_path / "Orcs" / PACKAGE).meshes if found.role == "face")
    assert [fault.severity for fault in head.faults] == grades


@pytest.mark.parametrize("name", ["r_calf", "bip01_r_calf", "Bip01_R_Calf_6"])
def test_a_misplaced_bone_is_found_under_each_spelling(name, orc, audit, full_game):
    bones(lambda old: (replace(bone, name=name) if bone.name == "l_calf" else bone for bone in old))(orc)
    assert any(f"bone 2 is {name}" in finding.message for finding in audit(orc, game=full_game).findings)


@pytest.mark.parametrize(("distance", "rules"), [(1.0, []), (2.0, ["gait-travel-wrong"])])
def test_a_race_with_a_weighted_tail_is_checked_by_every_rule(distance, rules, orc, audit, full_game):
    tailed = with_bone(HUMAN, "tail", "pelvis")
    physics = replace(BIPED.physics, bones=(*BIPED.physics.bones, BonePhysics("tail")))
    orc.items["orc_skeleton"] = skeleton = skeleton_item("Orcs", "orc_skeleton", tailed, physics)
    body = box_mesh(["pelvis", "pelvis", "spine2"])
    body.bones[:8] = tailed.index("tail")
    part = MeshPart(body, orc.items["orc_skin"].guid)
    orc.items["orc_body"] = metamesh_item("Orcs", "orc_body", [part], len(tailed))
    orc.change("orc_walk", ClipRecord, usages=gait_usage(distance))
    for name, clip in (("orc_walk", walk()), ("orc_swing", walk(0.0, 3)), ("orc_cheer", walk(0.0, 3))):
        clip = Clip.from_root_motion(name, tailed, played_on(tailed, clip.rotations), np.zeros((len(clip), 3)))
        orc.items[f"{name}_master"] = master = master_item("Orcs", f"{name}_master", clip, tailed, skeleton.guid)
        orc.items[name] = clip_item("Orcs", name, ClipRecord.of(orc.items[name]), master, clip, tailed)
    report = audit(orc, game=full_game)
    found = {finding.rule for finding in report.findings}
    assert (found, report.unchecked) == ({"clip-too-few-bones", "extra-bones-no-dll", *rules}, ())


def wearing(orc, mesh):
    orc.sub("ModuleData/items.xml", 'mesh="orc_feet"', f'mesh="{mesh}"')
    return orc


@pytest.mark.parametrize(
    ("mesh", "says"), [("orc_feet", None), ("wool_tunic_mesh", None), ("cloak", '"cloak", is in no')]
)
def test_a_worn_items_mesh_is_looked_for(mesh, says, orc, audit, full_game):
    findings = audit(wearing(orc, mesh), game=full_game).findings
    assert [(f.rule, says in f.message) for f in findings] == ([("item-mesh-missing", True)] if says else [])


def test_a_worn_items_material_is_looked_for(orc, audit, full_game):
    orc.items["cloak"] = metamesh_item("Orcs", "cloak", [MeshPart(box_mesh(["pelvis"]), b"7" * 16)], 28)
    (finding,) = audit(wearing(orc, "cloak"), game=full_game).findings
    assert (finding.rule, "has a material" in finding.message) == ("item-mesh-missing", True)


def test_an_items_mesh_that_may_be_the_games_is_unchecked(orc, audit):
    report = audit(wearing(orc, "cloak"))
    assert report.findings == ()
    assert "item-mesh-missing" in {row.rule for row in report.unchecked}


def test_a_git_lfs_pointer_is_called_one(orc, audit, full_game):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    orc.after.append(lambda folder: (folder / "AssetPackages/Orcs.tpac").write_text(pointer))
    (finding,) = audit(orc, game=full_game).findings
    assert "Git LFS pointer" in finding.message
