"""The parts of a body that armour must not hide, since a tail, wings or second arms would vanish with them."""

import numpy as np

from morphs import BodyParts
from racekit.race import WrittenBody
from rig.human import HUMAN
from rig.humanoid import find_second_arms, find_tails, spare_roots

_COVERS = {"body": "body", "feet": "legs"}  # each part, and the word for it in an item's `covers_`


def never_hidden(written: WrittenBody, cut: BodyParts) -> tuple[str, ...]:
    """A skirt or a cape with bones of its own does not count: armour takes its place."""
    body, source, humanoid = written.body, written.reframed.source, written.reframed.humanoid
    roots = [chain.bones[0] for chain in (*find_tails(source, humanoid), *find_second_arms(source, humanoid))]
    roots += [root for root in spare_roots(source, humanoid) if "wing" in source.skeleton.names[root].lower()]
    bones = sorted({bone for root in roots for bone in source.skeleton.subtree(root)})
    shares = np.maximum(source.weights[:, bones].sum(axis=1), body.weights[:, len(HUMAN) :].sum(axis=1))
    is_flesh = np.concatenate([np.full(len(mesh.positions), mesh.kind in ("skin", None)) for mesh in body.meshes])
    on_them = ((shares > 0.5) & is_flesh)[body.triangles].all(axis=1)
    return tuple(
        _COVERS[part] for part, triangles in cut.triangles.items() if part in _COVERS and on_them[triangles].any()
    )
