"""A race's family of action sets, cloned from the human's, with the race's own clips bound."""

from race_xml.files import Element
from race_xml.monsters import renamed
from race_xml.spec import HUMAN_SKELETON, RaceSpec
from race_xml.xslt import Additions, Computed, apply, changed_copy, choose, look_up, node, require, table, template, xsl

_WARRIOR = "action_set[@id='as_human_warrior']"
_HUMAN_SETS = "action_set[starts-with(@id, 'as_human_')]"
# Another mod's race "human_x" has sets that begin with as_human_ too. Its own _facegen set gives it away.
_OTHER_FAMILIES = (
    f"{_HUMAN_SETS}[substring(@id, string-length(@id) - 7) = '_facegen']"
    "[@id != 'as_human_facegen'][not(contains(@id, '_female_facegen'))]"
)
_IS_HUMANS = "not($others[starts-with(current()/@id, substring(@id, 1, string-length(@id) - 7))])"


def clone_action_sets(race: RaceSpec) -> Additions:
    mode, prefix = race.id, f"as_{race.id}"
    names = {name: renamed(name, "as_human_", f"{prefix}_") for name in ("id", "base_set")}
    family = xsl("for-each", xsl("if", apply(mode, "."), test=_IS_HUMANS), select=_HUMAN_SETS)
    # The game asks for this set although Native lacks it, and would fall back on the human's skeleton.
    female_poses = node("action_set", id=f"{prefix}_female_poses", base_set=f"{prefix}_poses")
    steps = [
        require(_WARRIOR, "as_human_warrior"),
        xsl("for-each", xsl("variable", name="others", select=_OTHER_FAMILIES), family, select="."),
        xsl("if", female_poses, test="action_set/@id = 'as_human_poses' and not(*/@id = 'as_human_female_poses')"),
    ]
    rebinds = bool(race.action_clips or race.clip_swaps)
    bindings = apply(mode, "action") if rebinds else xsl("copy-of", select="action")
    skeleton = Computed(f"'{race.skeleton or HUMAN_SKELETON}'", "@skeleton")
    declarations = [
        template("action_set", mode, changed_copy({**names, "skeleton": skeleton}, bindings)),
        template(_WARRIOR, mode, _warrior(race)),
    ]
    return Additions(steps, declarations + (_rebinding(race) if rebinds else []))


def _warrior(race: RaceSpec) -> Element:
    base = {"base_set": "as_human_warrior"} if race.sets == "inherit" else {}
    attributes = {"id": f"as_{race.id}_warrior", **base, "skeleton": race.skeleton or HUMAN_SKELETON}
    if not (race.action_clips or race.clip_swaps):
        return changed_copy(attributes, *([] if base else [xsl("copy-of", select="action")]))
    # An action that the human's combat set leaves unbound is bound here too, so that every set of the race has it.
    unbound = xsl("if", node("action", type="{@old}", animation="{@new}"), test="not(string($bound))")
    found = xsl("for-each", xsl("value-of", select=f"key('{race.id}.bound', $action)/@type"), select="$set")
    variables = xsl("variable", name="action", select="@old"), xsl("variable", found, name="bound")
    return changed_copy(
        attributes,
        apply(race.id, "action"),
        xsl("variable", name="set", select="."),
        xsl("for-each", *variables, unbound, select=f"${race.id}.actions/row"),
    )


def _rebinding(race: RaceSpec) -> list[Element]:
    actions, clips = f"{race.id}.actions", f"{race.id}.clips"
    inherited = "../@id = 'as_human_warrior'" if race.sets == "inherit" else "false()"
    rebound = changed_copy({"type": Computed("@type"), "animation": Computed("$clip")})
    swapped = choose("string($chosen)", [xsl("value-of", select="$chosen")], [look_up(clips, "old")])
    return [
        *table(actions, race.action_clips),
        *table(clips, race.clip_swaps),
        xsl("key", name=f"{race.id}.bound", match=f"{_WARRIOR}/action", use="@type"),
        template(
            "action",
            race.id,
            xsl("variable", name="action", select="@type"),
            xsl("variable", name="old", select="@animation"),
            xsl("variable", look_up(actions, "action"), name="chosen"),
            xsl("variable", swapped, name="clip"),
            choose("string($clip)", [rebound], [xsl("if", xsl("copy-of", select="."), test=f"not({inherited})")]),
        ),
    ]
