"""Every rule."""

from audit.rule import Rule, Topic
from audit.rules import (
    action_sets,
    bindings,
    clip_data,
    clip_settings,
    faces,
    families,
    fbx_sources,
    materials,
    merging,
    meshes,
    modules,
    monster_bones,
    monster_values,
    monsters,
    morphs,
    packages,
    physics,
    registration,
    skeletons,
    skin_lists,
    skins,
    stylesheets,
    troops,
)
from racekit_common import RacekitError, did_you_mean

TOPICS: tuple[Topic, ...] = tuple(
    page.topic
    for page in (
        *(modules, registration, merging, stylesheets, skins, skin_lists, monsters, monster_values, monster_bones),
        *(action_sets, families, bindings, troops, faces),
        *(packages, skeletons, physics, meshes, morphs, materials, clip_data, clip_settings, fbx_sources),
    )
)
RULES = {rule.name: rule for topic in TOPICS for rule in topic.checks}


def find_rule(name: str) -> Rule:
    if rule := RULES.get(name.strip().lower().replace("_", "-")):
        return rule
    raise RacekitError(f'There is no rule "{name}".', f"{did_you_mean(name, RULES)}`racekit explain` lists them all.")


def rules_for_log_line(line: str) -> list[Rule]:
    """The rules that a line of the game's log points to."""
    return [rule for rule in RULES.values() if any(text.lower() in line.lower() for text in rule.log)]
