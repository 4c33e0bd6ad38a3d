"""The whole-body layout: everything in the body's slot, and a placeholder in the others."""

from dataclasses import replace

from race_xml.spec import WholeBody
from racekit.placeholder import placeholder
from racekit.skin_parts import skin_parts
from rig.body import Body
from tpactool.bodies import body_items
from tpactool.items import Item


def whole_body(module: str, prefix: str, body: Body) -> tuple[WholeBody, list[Item]]:
    """The skin's mesh names, and the assets of those names. Shape keys are left out, since nothing would drive them."""
    names = WholeBody(f"{prefix}_body", f"{prefix}_hidden")
    slots = {
        names.mesh: body.meshes,
        names.placeholder: (placeholder(body.skeleton, "pelvis", body.meshes[0].material),),
    }
    metameshes = {name: skin_parts(replace(mesh, morphs=()) for mesh in meshes) for name, meshes in slots.items()}
    return names, body_items(module, metameshes, len(body.skeleton), prefix=prefix)
