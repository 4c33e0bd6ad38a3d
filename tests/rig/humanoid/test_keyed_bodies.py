"""Real bodies from many makers, against a model-labelled key."""

import csv
from functools import cache

import pytest

from racekit_common.errors import RacekitError
from rig.formats.files import read_model
from rig.humanoid.bone_map import find_humanoid
from tests.support.real_data import DATA, needs_data
from tests.support.rig_generator import MAIN_ROLES
from tests.support.rigs import scrambled

pytestmark = needs_data

BODIES = DATA / "bodies"
LINES = (BODIES / "KEY.tsv").read_text(encoding="utf-8").splitlines() if BODIES.is_dir() else []
KEY = {row["file"]: row for row in csv.DictReader(LINES, delimiter="\t")}
BIPEDS = [file for file, row in KEY.items() if row["kind"] == "body"]


@cache
def model(file):
    return read_model(BODIES / file)


def mismatches(file, names):
    columns = {role: role.replace("upperarm_twist", "upperarm").replace("foretwist", "forearm") for role in MAIN_ROLES}
    return [role for role, column in columns.items() if names.get(role, "-") not in KEY[file][column].split("|")]


@pytest.mark.parametrize("file", BIPEDS)
def test_a_body_matches_its_key_with_no_doubt(file):
    body = model(file).body
    humanoid = find_humanoid(body, {}, model(file).declared_roles)
    assert not mismatches(file, {role: body.skeleton.names[bone] for role, bone in humanoid.roles.items()})
    assert not humanoid.doubts


def test_with_no_names_nine_in_ten_match_and_the_rest_say_so():
    right = 0
    for file in BIPEDS:
        body, order = scrambled(model(file).body)
        try:
            humanoid = find_humanoid(body)
        except RacekitError:
            continue
        names = model(file).body.skeleton.names
        wrong = mismatches(file, {role: names[order[bone]] for role, bone in humanoid.roles.items()})
        right += not wrong
        assert humanoid.doubts or not wrong, file
    assert right >= 0.9 * len(BIPEDS)


@pytest.mark.parametrize("file", [file for file in KEY if file not in BIPEDS])
def test_what_is_no_biped_is_refused(file):
    for body in (model(file).body, *([scrambled(model(file).body)[0]] if len(model(file).body.skeleton) else [])):
        with pytest.raises(RacekitError, match=r"not a humanoid|no bones"):
            find_humanoid(body)


def test_the_horse_is_refused_with_its_limbs_named():
    parts = {"thigh": "back_leg_upper", "calf": "back_leg_lower"}
    parts |= {"upperarm_twist": "front_leg_upper", "foretwist": "front_leg_lower"}
    bones = {f"{side}_{role}": f"{name}_{side}" for side in "lr" for role, name in parts.items()}
    with pytest.raises(RacekitError, match="four-legged"):
        find_humanoid(model("a_m2m_horse.glb").body, bones)
