"""Every rule."""

from importlib import import_module

from audit.rule import Rule, Topic
from racekit_common import RacekitError, did_you_mean

# The files of audit/rules, in the order in which they run and are listed.
_PAGES = (
    *("modules", "registration", "merged_xml", "stylesheets", "skins", "skin_lists"),
    *("monsters", "monster_values", "monster_bones", "action_sets", "families", "bindings", "troops", "faces"),
    *("references", "heroes", "cultures", "sounds", "weapons", "languages"),
    *("packages", "skeletons", "physics", "meshes", "poses", "morphs", "materials"),
    *("clip_data", "clip_settings", "extra_bones", "cloth", "fbx_sources"),
    *("skin_colours", "mass", "set_ids", "shared_heads", "joint_limits"),
)
TOPICS: tuple[Topic, ...] = tuple(import_module(f"audit.rules.{page}").topic for page in _PAGES)
RULES = {rule.name: rule for topic in TOPICS for rule in topic.checks}


def find_rule(name: str) -> Rule:
    if rule := RULES.get(name.strip().lower().replace("_", "-")):
        return rule
    raise RacekitError(f'There is no rule "{name}".', f"{did_you_mean(name, RULES)}`racekit explain` lists them all.")


def rules_for_log_line(line: str) -> list[Rule]:
    """The rules that a line of the game's log points to."""
    return [rule for rule in RULES.values() if any(text.lower() in line.lower() for text in rule.log)]
