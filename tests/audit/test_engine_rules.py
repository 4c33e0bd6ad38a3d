"""The rules on what the engine does with a race: its colours, heads, mass, ids and joints."""

from dataclasses import replace

import numpy as np
import pytest

from audit.catalogue import RULES
from physics.biped import BIPED
from rig.human import HUMAN
from rig.mesh import Material
from rig.rotations import about
from tests.support.audit_cases import Case, check
from tests.support.audited import MANIFEST, MONSTERS, SETS, SKINS, TROOPS, Orc, box_mesh, metamesh
from tests.support.game import make_game
from tpactool.materials import material_items
from tpactool.palette import with_palette
from tpactool.skeletons import skeleton_item

ITEMS = "ModuleData/items.xml"


def edit(path, old, new, count=0):
    return lambda orc: orc.sub(path, old, new, count)


def both(*changes):
    return lambda orc: [change(orc) for change in changes]


def painted(*colour):
    def paint(orc):
        (mesh,) = with_palette([replace(box_mesh(["pelvis"]), material=Material("skin", colour=(*colour, 1.0)))])
        orc.items |= {item.name: item for item in material_items("Orcs", {"orc_skin": mesh.material})}

    return paint


def whole_body(orc):
    orc.items["orc_none"] = metamesh("orc_none", box_mesh(["pelvis"]))
    orc.sub(SKINS, '(legs_mesh|hands_mesh|face_meta_mesh)="[^"]*"', r'\1="orc_none"', 0)
    orc.sub(SKINS, "<deform_keys>.*?</deform_keys>", "<deform_keys/>", 0)


def sized(scale, weight):
    return both(edit(SKINS, '"1.07"', f'"{scale}"'), edit(MONSTERS, 'weight="80"', f'weight="{weight}"'))


def neck_turned(degrees):
    turn = about(np.array([0.0, 0.0, 1.0]), np.radians(degrees))
    joints = tuple(replace(joint, rotation=turn) if joint.child == "neck" else joint for joint in BIPED.physics.joints)
    item = skeleton_item("Orcs", "orc_skeleton", HUMAN, replace(BIPED.physics, joints=joints))
    return lambda orc: orc.items.update(orc_skeleton=item)


def new_set(name):
    return edit(SETS, "</action_sets>", f'<action_set id="{name}" base_set="as_orc_warrior"/></action_sets>')


def tones(count):
    points = "".join(f'<skin_color_gradient_point point="1, 1, 0.{n}"/>' for n in range(count))
    return edit(SKINS, '<skin_color_gradient_point point="1, 1, 1"/>', points)


def tagged_range(orc):
    bounds = "".join(f'<BodyProperties{end} age="30" key="{"1" * 128}"/>' for end in ("Min", "Max"))
    face = f'<BodyProperty id="orc_face">{bounds}<hair_tags><hair_tag name="Mohwak"/></hair_tags></BodyProperty>'
    orc.files["ModuleData/faces.xml"] = f"<BodyProperties>{face}</BodyProperties>"
    orc.sub(MANIFEST, "</Xmls>", '<XmlNode><XmlName id="BodyProperties" path="faces"/></XmlNode></Xmls>')


human_tones = edit(SKINS, 'point="1, 1, 1"', 'point="0.5, 0.4, 0.3"')
no_helmet = edit(TROOPS, '<equipment slot="Head"[^>]*>', "")
human_brows = edit(SKINS, "<eyebrow_mesh/>", '<eyebrow_mesh name="brow_a"/>')

CASES = [
    Case("skin-tinted", both(human_tones, painted(0.2, 0.5, 0.1)), "the human's skin colours"),
    Case("skin-tinted", both(human_tones, whole_body), "two white points"),
    Case("skin-gradient-size", tones(33), "has 33"),
    Case("hair-gradient-size", edit(SKINS, "<hair_color_gradient_point .*?>", r"\g<0>" * 33), "33 hair colours"),
    Case("face-tag-unmatched", tagged_range, '"Mohwak"'),
    Case("eyebrows-on-whole-body", both(whole_body, human_brows), "the human's eyebrows"),
    Case("weight-scaled-twice", sized(0.65, 49), "13 kg"),
    Case("weight-scaled-twice", sized(1.9, 160), "1,097 kg", "remark"),
    Case("set-id-long", new_set("x" * 64), "64 bytes", "warning"),
    Case("head-shared", no_helmet, "hair cover type4 with the beard cover none", "remark"),
    Case("head-shared", edit(ITEMS, '"type4"', '"All"'), "race human", "remark"),
    Case("joint-rests-outside-limit", neck_turned(90), "neck rests 90°"),
]
SOUND = {
    "a pale body with the human's tones": both(human_tones, painted(0.9, 0.7, 0.6)),
    "tones of its own": tones(32),
    "eyebrows on a head": human_brows,
    "a whole body with no eyebrows": whole_body,
    "a small race with the human's weight": sized(0.65, 80),
    "a heavy race of the human's size": sized(1.1, 240),
    "an id that just fits": new_set("x" * 63),
    "a neck within its cone": neck_turned(20),
    "a hero with no helmet": both(no_helmet, edit(TROOPS, 'level="6"', 'level="6" is_hero="true"')),
}


@pytest.fixture
def orc(game):
    orc = Orc(game, assets=True)
    orc.sub(TROOPS, '<equipment slot="Body"[^>]*>', "")
    return orc


def ours(report):
    names = {case.rule for case in CASES}
    return replace(report, findings=tuple(finding for finding in report.findings if finding.rule in names))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_a_known_fault_is_found(case, orc, audit):
    case.damage(orc)
    check(case, ours(audit(orc)), RULES[case.rule].severity)


@pytest.mark.parametrize("habit", SOUND)
def test_what_is_sound_is_not_flagged(habit, orc, audit):
    SOUND[habit](orc)
    assert ours(audit(orc)).findings == ()


def test_a_combat_set_whose_id_overflows_is_an_error(orc, audit):
    both(new_set("x" * 64), edit(MONSTERS, "as_orc_female_warrior", "x" * 64))(orc)
    assert [(f.rule, f.severity) for f in ours(audit(orc)).findings] == [("set-id-long", "error")]


@pytest.mark.parametrize(("has_code", "severity"), [(False, "warning"), (True, "remark")])
def test_shared_heads_need_action_in_a_game_with_the_cache(orc, audit, tmp_path, has_code, severity):
    no_helmet(orc)
    if has_code:
        orc.sub(MANIFEST, "</Module>", "<SubModules><SubModule/></SubModules></Module>")
    report = audit(orc, game=make_game(tmp_path / "game", "v1.4.7"))
    assert [f.severity for f in (*report.findings, *report.remarks) if f.rule == "head-shared"] == [severity]
