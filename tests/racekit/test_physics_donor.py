from dataclasses import replace

import pytest

from physics.biped import BIPED
from racekit.native import find_donor
from racekit_common.errors import RacekitError
from rig.human import HUMAN
from rig.ragdoll import BonePhysics, Physics
from tests.support.packages import write_package
from tests.support.real_data import SORCERERS, needs_data
from tpactool import kinds
from tpactool.skeletons import skeleton_item

EMPTY = Physics(tuple(map(BonePhysics, HUMAN.names)), (), "other")


def human(mass, name="human_skeleton"):
    """A stand-in for the game's human, told apart by the mass of its pelvis."""
    pelvis, *others = BIPED.physics.bones
    item = skeleton_item("Native", name, HUMAN, replace(BIPED.physics, bones=(replace(pelvis, mass=mass), *others)))
    if name != "human_skeleton":
        return item
    segments = tuple(replace(segment, owner=kinds.HUMAN_SKELETON) for segment in item.segments)
    return replace(item, guid=kinds.HUMAN_SKELETON, segments=segments)


def test_the_install_is_searched_in_order(tmp_path):
    native = tmp_path / "Modules" / "Native"
    places = ["AssetPackages/a_core.tpac", "AssetPackages/Skeletons.tpac", "EmAssetPackages/human/human.tpac"]
    for mass, place in enumerate(places, 1):
        write_package(native / place, [human(99, "dwarf"), human(mass)])
        donor = find_donor(game=tmp_path)
        assert donor.physics.bones[0].mass == mass
        assert donor.source.lower() == f"the game's human_skeleton in {place.split('/')[-1]}".lower()


def test_a_named_package_comes_before_the_install(tmp_path):
    write_package(tmp_path / "Modules/Native/AssetPackages/skeletons.tpac", [human(1)])
    write_package(tmp_path / "mod.tpac", [skeleton_item("m", "bare", HUMAN, EMPTY), human(7, "dwarf")])
    donor = find_donor(tmp_path / "mod.tpac", tmp_path)
    assert (donor.physics.bones[0].mass, donor.source) == (7, "dwarf in mod.tpac")


def test_the_biped_stands_in_and_says_why(tmp_path):
    assert find_donor() is BIPED
    packages = tmp_path / "Modules/Native/AssetPackages"
    packages.mkdir(parents=True)
    (packages / "skeletons.tpac").write_bytes(b"TPAC, cut short")
    donor = find_donor(game=tmp_path)
    assert donor.physics is BIPED.physics
    assert "own biped" in donor.source
    assert "skeletons.tpac could not be used" in donor.source


@pytest.mark.parametrize(
    ("items", "cause"), [([], "no skeleton"), ([skeleton_item("m", "bare", HUMAN, EMPTY)], "lacks capsules")]
)
def test_a_named_package_that_will_not_do_is_refused(tmp_path, items, cause):
    write_package(tmp_path / "mod.tpac", items)
    with pytest.raises(RacekitError, match=cause):
        find_donor(tmp_path / "mod.tpac")


@needs_data
def test_a_real_vine_is_no_donor():
    with pytest.raises(RacekitError, match="bre_vine_skeleton lacks these bones"):
        find_donor(SORCERERS)
