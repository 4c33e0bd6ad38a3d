"""A small made-up install, and modules to put beside it. It has the game's shapes and ids, not its content."""

from pathlib import Path

from lxml import etree
from lxml.builder import E

SKINS = [
    ("man", "0", "adult", "1.07"), ("woman", "1", "adult", "1.06"),
    ("kid_2_male", "0", "teenager", "0.94"), ("kid_2_female", "1", "teenager", "0.93"),
    ("kid_1_male", "0", "tween", "0.78"), ("kid_1_female", "1", "tween", "0.78"),
    ("kid_3_male", "0", "child", "0.64"), ("kid_3_female", "1", "child", "0.64"),
    ("toddler_male", "0", "toddler", "0.52"), ("toddler_female", "1", "toddler", "0.52"),
]  # fmt: skip
FLAGS = [
    "CanAttack", "CanDefend", "CanKick", "CanBeCharged", "CanClimbLadders", "CanBeInGroup", "CanSprint", "IsHumanoid",
    "CanRide", "CanWieldWeapon", "CanCrouch", "CanRetreat",
]  # fmt: skip
DIRECTIONS = ["forward", "backward", "right", "right_back", "left", "left_back", "left_to_right", "right_to_left"]
SWINGS = {"up": "overswing", "down": "thrust", "left": "slashleft", "right": "slashright"}
SWING_STAGES = {
    "ready": "actt_ready_melee", "release": "actt_release_melee", "quick_release": "actt_release_melee",
    "blocked": "actt_blocked_melee", "quick_blocked": "actt_blocked_melee",
}  # fmt: skip
SIDES = ["front", "back", "left", "right"]
FIDGETS = ["act_idle_unarmed_1", "act_idle_unarmed_2"]
# Suffix, the suffix of its base, and the actions that it binds to clips of its own.
DERIVED_SETS = [
    ("female_warrior", "warrior", ["act_walk_forward_unarmed", "act_run_forward_unarmed"]),
    ("hideout_bandit", "warrior", ["act_sit_1"]),
    ("villager", "hideout_bandit", ["act_walk_forward_unarmed", *FIDGETS]),
    ("female_villager", "villager", ["act_walk_forward_unarmed"]),
    ("child", "villager", []),
    ("female_child", "child", []),
    ("facegen", "warrior", ["act_character_creation_idle"]),
    ("female_facegen", "facegen", ["act_character_creation_idle"]),
    ("map", "warrior", []),
    ("female_map", "map", []),
    ("map_with_banner", "map", []),
    ("female_map_with_banner", "map_with_banner", []),
    ("poses", "warrior", ["act_conversation_normal_loop"]),
]
RECRUIT_TREE = ["imperial_recruit", "imperial_infantryman", "imperial_archer", "imperial_legionary"]
_PROJECT_IDS = {
    "skins": "soln_skins", "action_sets": "soln_action_sets", "action_types": "soln_action_types",
    "monster_usage_sets": "soln_monster_usage_sets", "voice_definitions": "soln_voice_definitions",
    "movement_sets": "soln_movement_sets", "full_movement_sets": "soln_full_movement_sets",
    "item_usage_sets": "soln_item_usage_sets",
}  # fmt: skip
_MANAGED_IDS = {
    "monsters": "Monsters", "troops": "NPCCharacters", "body_properties": "BodyProperties", "items": "Items",
    "rosters": "EquipmentRosters", "cultures": "SPCultures",
}  # fmt: skip


def make_game(folder, version="v1.3.4"):
    """Write Native and SandBoxCore under `folder`, and return it."""
    modules = Path(folder) / "Modules"
    native = {
        "skins": E.skins(E.race(*(_skin(*row) for row in SKINS), id="human")),
        "monsters": _monsters(),
        "action_sets": _action_sets(),
        "action_types": E.action_types(*(E.action(name=name, **kind) for name, kind in _actions().items())),
        "voice_definitions": E.voice_definitions(
            E.voice_definition(name="voice_0"), E.voice_definition(name="voice_1")
        ),
        **_usage(),
    }
    for name, depends, documents in (("Native", (), native), ("SandBoxCore", ("Native",), _people())):
        files = {f"ModuleData/{stem}.xml": root for stem, root in documents.items()}
        make_module(modules / name, files, depends=depends, version=version)
    return Path(folder)


def make_module(folder, files=None, id=None, depends=("Native",), register=True, version="v1.0.0"):
    """Write a module of `files` (path: text, bytes or element), and return its folder.

    Files named like ModuleData/skins.xml or ModuleData/troops.xslt are registered: see the two tables of ids above.
    A SubModule.xml or ModuleData/project.mbproj among `files` replaces the one that would be written.
    """
    folder, files = Path(folder), dict(files or {})
    stems = dict.fromkeys(Path(path).stem for path in files if register and Path(path).parent.name == "ModuleData")
    rows = [E.file(id=_PROJECT_IDS[s], name=f"ModuleData/{s}.xml", type=s) for s in stems if s in _PROJECT_IDS]
    manifest = E.Module(
        E.Name(value=id or folder.name),
        E.Id(value=id or folder.name),
        E.Version(value=version),
        E.DependedModules(*(E.DependedModule(Id=name) for name in depends)),
        E.Xmls(*(E.XmlNode(E.XmlName(id=_MANAGED_IDS[s], path=s)) for s in stems if s in _MANAGED_IDS)),
    )
    for name, content in ({"SubModule.xml": manifest, "ModuleData/project.mbproj": E.base(*rows)} | files).items():
        if etree.iselement(content):
            content = etree.tostring(content, encoding="utf-8", pretty_print=True)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def _skin(name, gender, maturity, scale):
    sex = "female" if gender == "1" else "male"

    def styles(kind, **attributes):
        tags = [E.style_tags(E.style_tag(name=tag)) for tag in ("Plain", "Fancy")]
        entries = [E(f"{kind}_mesh", tags[0]), E(f"{kind}_mesh", tags[1], name=f"{kind}_a", cover_type1=f"{kind}_a1")]
        return E(f"{kind}_meshes", *entries, **attributes)

    def textures(kind, group):
        entries = (E(f"{kind}_texture", name=f"{kind}_{n}", lod_material=f"{kind}_far", tags=f"t{n}") for n in (1, 2))
        return E(f"{kind}_textures", *entries, group_id=group)

    def girth(key, time):
        scales = E.bone_scales(E.bone_scale(bone_type="biped_abdomen", axis="y", key_min="0.9", key_max="1.2"))
        return E.deform_key(scales, id=key, key_time_point=time)

    gradients = (f"{kind}_color_gradient_point" for kind in ("tattoo", "hair", "skin", "eye"))
    return E.skin(
        E.deform_keys(
            E.deform_key(id="face_width", key_time_point="1", key_min="-0.5", key_max="1"),
            E.deform_key(id="face_ratio", key_time_point="3", key_min="0.5", key_max="1"),
            girth("weight", "60"),
            girth("build", "61"),
            E.deform_key(id="height", key_time_point="62"),
            E.deform_key(id="age", key_time_point="63"),
        ),
        E.voice_types(E.voice_type(name=f"voice_{gender}")),
        styles("hair", group_id="7"),
        E.eyebrow_meshes(E.eyebrow_mesh(name="brow_a")),
        styles("beard"),
        E.tattoo_materials(E.tattoo_material(), group_id="8"),
        *(E(f"{point}s", E(point, point="0.5, 0.4, 0.3")) for point in gradients),
        textures("face", "1"),
        textures("mouth", "4"),
        E.constraints(E.constraint(E.term(coefficient="1", key_id="height"))),
        *([E.default_hair_meshes(cover_type1="hair_a1")] if maturity == "child" else []),
        gender=gender, name=name, mesh_maturity_type=maturity, morph_key=gender, uses_stitching="true",
        body_mesh_suffix="_fem" * (gender == "1"), min_scale=scale, skeleton="human_skeleton",
        body_meta_mesh=f"body_{sex}_a", body_meta_mesh_shoulders=f"body_{sex}_a_sh", body_meta_mesh_upperbody="box_a",
        legs_mesh=f"feet_{sex}_a", hands_mesh=f"hands_{sex}_a", face_meta_mesh=f"head_{sex}_a",
        underwear_bottom_mesh=f"underwear_{sex}", underwear_top_mesh="underwear_female_top" * (gender == "1"),
    )  # fmt: skip


def _monsters():
    def flags(*without):
        return E.Flags({name: "true" for name in FLAGS if name not in without})

    def capsules():
        ends = {"radius": "0.37", "pos1": "0, 0, 1.55", "pos2": "0, 0, 0.8"}
        return E.Capsules(E.body_capsule(ends), E.crouched_body_capsule(ends))

    return E.Monsters(
        E.Monster(
            capsules(), flags(), id="human", action_set="as_human_warrior", female_action_set="as_human_female_warrior",
            monster_usage="human", sound_and_collision_info_class="human", weight="80", hit_points="100",
            walking_speed_limit="1.8", crouch_walking_speed_limit="1.3", standing_chest_height="1.31",
            standing_pelvis_height="0.91", standing_eye_height="1.70", crouch_eye_height="1.10",
            mounted_eye_height="0.75", eye_offset_wrt_head="0.13, 0.1, 0", arm_length="0.9", arm_weight="5.0",
            first_person_camera_offset_wrt_head="0.136, 0.1, 0", head_look_direction_bone="head", pelvis_bone="pelvis",
            main_hand_item_bone="r_finger0", off_hand_item_bone="l_finger0", move_adder_bone_0="spine",
            move_adder_bone_1="spine1", hand_num_bones_for_ik="6",
        ),
        E.Monster(
            id="human_child", base_monster="human", action_set="as_human_child", weight="30", walking_speed_limit="1.6",
            standing_eye_height="1.20", crouch_eye_height="0.70", arm_length="0.6", arm_weight="2.4",
        ),
        E.Monster(
            flags("CanKick", "CanRetreat"), id="human_settlement", base_monster="human", hit_points="40",
            walking_speed_limit="1.4",
        ),
        E.Monster(id="human_settlement_slow", base_monster="human_settlement", walking_speed_limit="1.1"),
        E.Monster(id="human_settlement_fast", base_monster="human_settlement", walking_speed_limit="1.6"),
        E.Monster(capsules(), E.Flags(Mountable="true"), id="horse", action_set="as_horse", monster_usage="horse"),
    )  # fmt: skip


def _movement_slots(gait):
    slots = {"idle": f"act_{gait}_idle_unarmed", "rotate": "act_turn_unarmed"}
    slots |= {way: f"act_{gait}_{way}_unarmed" for way in DIRECTIONS}
    return slots | {f"{way}_adder": f"act_{gait}_{way}_adder" for way in DIRECTIONS}


def _warrior_actions():
    actions = {name: {} for gait in ("walk", "run") for name in _movement_slots(gait).values()}
    actions |= {name: {"type": "actt_idle"} for name in FIDGETS}
    actions |= {
        f"act_{stage}_{swing}_1h": {"type": t} for swing in SWINGS.values() for stage, t in SWING_STAGES.items()
    }
    actions |= {f"act_strike_chest_{side}": {"type": "actt_strike_light"} for side in SIDES}
    actions |= {f"act_fall_{side}": {"type": "actt_fall"} for side in SIDES}
    return actions | {name: {} for name in ("act_cheer_1", "act_inventory_idle", "act_dive_idle_unarmed")}


def _actions():
    derived = {name: {} for _, _, names in DERIVED_SETS for name in names}
    return derived | _warrior_actions() | {"act_horse_stand": {}}


def _action_sets():
    def bindings(actions, prefix=""):
        for name in actions:
            group = {"alternative_group": "idle_unarmed"} if name in FIDGETS else {}
            yield E.action(type=name, animation=prefix + name.removeprefix("act_"), **group)

    return E.action_sets(
        E.action_set(
            *bindings(_warrior_actions()), id="as_human_warrior", skeleton="human_skeleton", movement_system="bipedal"
        ),
        E.action_set(
            *bindings(["act_horse_stand"]), id="as_horse", skeleton="horse_skeleton", movement_system="quadrupedal"
        ),
        *(
            E.action_set(*bindings(actions, f"{suffix}_"), id=f"as_human_{suffix}", base_set=f"as_human_{base}")
            for suffix, base, actions in DERIVED_SETS
        ),
    )


def _usage():
    gaits = {"walk": "walking", "run": "running"}
    modes = (E.movement_set(id=f"{g}_unarmed", left_stance="False", movement_mode=mode) for g, mode in gaits.items())
    swings = (
        E.usage({f"{s}_action": f"act_{s}_{swing}_1h" for s in SWING_STAGES}, style=f"attack_{way}", is_mounted="False")
        for way, swing in SWINGS.items()
    )
    row = {"is_heavy": "False", "is_left_stance": "False", "body_part": "chest"}
    strikes = (E.monster_usage_strike(row, direction=s, impact="1", action=f"act_strike_chest_{s}") for s in SIDES)
    falls = (
        E.monster_usage_fall(row, direction=struck, death_type="other", action=f"act_fall_{toward}")
        for struck, toward in zip(SIDES, ["back", "front", "right", "left"], strict=True)
    )
    weapon = E.item_usage_set(
        E.idles(E.idle(action=FIDGETS[0], is_left_stance="False")),
        E.movement_sets(E.movement_set(id="no_weapon")),
        E.usages(*swings),
        id="onehanded_swing_thrust",
    )
    human = E.monster_usage_set(E.monster_usage_strikes(*strikes), E.monster_usage_falls(*falls), id="human")
    return {
        "movement_sets": E.movement_sets(*(E.movement_set({"id": f"{g}_unarmed"} | _movement_slots(g)) for g in gaits)),
        "full_movement_sets": E.full_movement_sets(E.full_movement_set(*modes, id="no_weapon")),
        "item_usage_sets": E.item_usage_sets(weapon),
        "monster_usage_sets": E.monster_usage_sets(human, E.monster_usage_set(id="horse")),
    }


def _people():
    def wears(**slots):
        return [E.equipment(slot=slot, id=f"Item.{item}") for slot, item in slots.items()]

    def troop(troop_id, level, *outfits, upgrades=(), culture="empire", group="Infantry"):
        return E.NPCCharacter(
            E.face(E.face_key_template(value="BodyProperty.fighter_empire")),
            E.skills(E.skill(id="OneHanded", value=str(4 * level))),
            E.upgrade_targets(*(E.upgrade_target(id=f"NPCCharacter.{target}") for target in upgrades)),
            E.Equipments(*outfits, E.EquipmentSet(id="town_clothes", civilian="true")),
            id=troop_id, default_group=group, level=str(level), occupation="Soldier", culture=f"Culture.{culture}",
            name=f"{{=key{level}}}{troop_id.replace('_', ' ').title()}",
        )  # fmt: skip

    def item(item_id, kind, **armour):
        component = E.Armor(armour, material_type="Cloth") if armour else E.Weapon(weapon_class=kind)
        name = f"{{=key}}{item_id.replace('_', ' ').title()}"
        return E.Item(E.ItemComponent(component), id=item_id, name=name, mesh=f"{item_id}_mesh", weight="1", Type=kind)

    light = {"Body": "wool_tunic", "Leg": "soft_boots"}
    recruit, infantryman, archer, legionary = RECRUIT_TREE
    bound = {"version": "4", "weight": "0.5", "build": "0.5", "key": "0123456789ABCDEF" * 8}
    bounds = E.BodyPropertiesMin(bound, age="20"), E.BodyPropertiesMax(bound, age="45")
    return {
        "items": E.Items(
            item("wool_tunic", "BodyArmor", body_armor="4", covers_body="true"),
            item("ring_shirt", "BodyArmor", body_armor="30", arm_armor="8", body_mesh_type="shoulders"),
            item("town_robe", "BodyArmor", body_armor="2", covers_body="true"),
            item("soft_boots", "LegArmor", leg_armor="3", covers_legs="true"),
            item("iron_cap", "HeadArmor", head_armor="12", hair_cover_type="all"),
            item("hide_mitts", "HandArmor", arm_armor="5", covers_hands="true"),
            item("short_cloak", "Cape", body_armor="1"),
            item("short_sword", "OneHandedWeapon"),
            item("ash_bow", "Bow"),
        ),
        "cultures": E.SPCultures(E.Culture(id="empire"), E.Culture(id="sturgia")),
        "body_properties": E.BodyProperties(E.BodyProperty(*bounds, id="fighter_empire")),
        "rosters": E.EquipmentRosters(
            E.EquipmentRoster(
                E.EquipmentSet(*wears(Body="town_robe", Leg="soft_boots"), civilian="true"),
                E.EquipmentSet(*wears(**light), civilian="true"),
                id="town_clothes",
            )
        ),
        "troops": E.NPCCharacters(
            troop(
                recruit, 6,
                E.EquipmentRoster(*wears(Item0="short_sword", Head="iron_cap", **light)),
                E.EquipmentRoster(*wears(Item0="short_sword", **light)),
                upgrades=[infantryman, archer],
            ),
            troop(infantryman, 11, E.EquipmentRoster(*wears(Item0="short_sword", **light)), upgrades=[legionary]),
            troop(archer, 11, E.EquipmentRoster(*wears(Item0="ash_bow", **light)), group="Ranged"),
            troop(
                legionary, 26,
                E.EquipmentRoster(*wears(Item0="short_sword", Body="ring_shirt", Gloves="hide_mitts")),
                *wears(Cape="short_cloak"),
            ),
            troop("imperial_watchman", 11, E.EquipmentRoster(*wears(Item0="short_sword", **light))),
            troop("sturgian_recruit", 6, E.EquipmentRoster(*wears(Item0="short_sword", **light)), culture="sturgia"),
        ),
    }  # fmt: skip
