from dataclasses import replace

import pytest

from physics.biped import BIPED
from physics.coverage import held_share, measure_coverage
from physics.fit import fit_physics
from rig.human import HUMAN
from tests.support.rigs import make_rig


def test_what_sticks_out_of_a_held_head_is_excused_and_a_missed_head_is_not():
    body = make_rig("bannerlord", head=2)
    physics, mesh = fit_physics(body, BIPED).physics, body.meshes[0]
    head = mesh.part((mesh.weight_on(HUMAN.indices(["head"])) > 0.999)[mesh.triangles].all(axis=1))

    def shares(size):
        centre = head.positions.mean(axis=0)
        outside = replace(head, positions=centre + size * (head.positions - centre) + (0, 0, 1.5))
        grown = replace(body, meshes=(mesh, outside))
        return held_share(grown, physics), measure_coverage(grown, physics).held

    excused, held = shares(0.7)
    assert excused > 0.99 and held < 0.97
    excused, held = shares(1.5)
    assert excused == pytest.approx(held) and held < 0.9
