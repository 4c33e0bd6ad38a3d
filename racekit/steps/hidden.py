"""The mesh of a race's items that show nothing."""

from morphs import placeholder
from racekit.race import BuildContext, Race
from rig import Material
from tpactool import MeshPart, body_items, kinds


def with_hidden_mesh(race: Race, context: BuildContext) -> Race:
    """A whole body has it already, in its spare slots."""
    name = race.spec.hidden_mesh
    if name is None or race.spec.placeholder:
        return race
    skeleton = race.bodies[0].body.skeleton
    material = next(item for item in race.items if item.kind == kinds.MATERIAL)
    part = MeshPart(placeholder(skeleton, "pelvis", Material(material.name)), material.guid)
    return race.plus(body_items(context.module, {name: [part]}, len(skeleton)))
