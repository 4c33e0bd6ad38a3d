"""Bodies with their rigs taken off."""

from dataclasses import replace
from functools import cache

from blobber.assembly import assemble
from reframe.human_bones import reframe
from rig.body import Body
from rig.humanoid.bone_map import recognise
from tests.support.creatures import draft


def stripped(body):
    meshes = (replace(m, bones=m.bones[:, :0], weights=m.weights[:, :0], parented=False) for m in body.meshes)
    return Body(body.skeleton, tuple(meshes))


@cache
def sculpted_orc():
    """On the human's bones."""
    assembly = assemble(draft("orc"))
    body = reframe(assembly.model.body, recognise(assembly.model, "orc", assembly.roles)).body
    return Body(body.skeleton, tuple(replace(mesh, morphs=(), kind=None) for mesh in body.meshes))
