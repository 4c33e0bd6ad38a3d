"""A race's own skeleton, with its physics and the Monster's measures."""

from dataclasses import replace
from pathlib import Path

from physics import fit_physics, measure_monster, with_tails_low
from racekit.native import find_donor
from racekit.race import BuildContext, Race
from racekit.recipe import Recipe
from racekit.results import PhysicsFigures
from racekit_common import cached
from rig import Body
from rig.humanoid import lies_on_tail
from tpactool import skeleton_item

# The tail lies on the left leg's bones, so whatever the game does to that foot goes to the bare right one.
_OFF_THE_TAIL = {
    **dict.fromkeys(["secondary_foot_bone", "left_foot_ik_end_effector_bone", "terrain_decal_bone_1"], "r_foot"),
    "left_foot_ik_tip_bone": "r_toe0",
}


def with_skeleton(race: Race, recipe: Recipe, context: BuildContext) -> Race:
    man, named = race.man, recipe.physics.donor
    if not (man and recipe.own_skeleton):
        return race
    donor = find_donor(Path(named) if named else None, context.game.folder if context.game else None)
    # The bodies share the skeleton's capsules, which must hold every adult. Her hair would make his head a huge target.
    hers = (mesh for each in race.bodies if each.kind == "woman" for mesh in each.body.meshes if mesh.kind != "hair")
    everyone = Body(man.body.skeleton, (*man.body.meshes, *hers))
    fitted = cached(fit_physics, everyone.untextured, donor, man.size.agent_scale)
    measures = measure_monster(man.body, man.eye)
    item = skeleton_item(
        context.module, f"{race.spec.id}_skeleton", man.body.skeleton, with_tails_low(fitted.physics, man.body.skeleton)
    )
    feet = _OFF_THE_TAIL if lies_on_tail(man.body) else {}
    spec = replace(race.spec, skeleton=item.name, measures=measures.attributes() | measures.capsules() | feet)
    return replace(race.plus([item], spec=spec), physics=PhysicsFigures(donor.source, fitted.coverage))
