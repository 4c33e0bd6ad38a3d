"""The quick ways of reading takes give what the general ones give."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rig.body import Body
from rig.formats.fbx.curves import CurveReader
from rig.formats.fbx.document import FbxDocument
from rig.formats.files import encode_model
from rig.formats.scene import Y_UP_TO_ENGINE, Keys, Steps, affine, chain
from rig.formats.takes import Sampler
from rig.rotations import to_matrix
from rig.skeleton import Pose, Skeleton
from tests.rig.formats.builders import full_body, random_clip


@pytest.mark.parametrize("grows", [False, True])
def test_steps_give_the_clip_that_world_matrices_give(grows):
    """Nodes 1, 2 and 4 are bones, under a scaled armature and with a scaled node between them."""
    random = np.random.default_rng(0)
    parents, nodes = np.arange(5) - 1, np.array([1, 2, 4])
    scales = np.tile(np.array([100, 1, 1, 0.5, 1])[:, None], (4, 1, 3))
    scales[-1, 2] += grows
    steps = Steps(random.normal(size=(4, 5, 4)), random.normal(size=(4, 5, 3)), scales)
    worlds = chain(affine(to_matrix(steps.rotations) * scales[..., None, :], steps.offsets), parents)
    to_engine = 0.01 * Y_UP_TO_ENGINE
    rest = affine(to_engine) @ worlds[0, nodes]
    axes = rest[:, :3, :3] / np.linalg.norm(rest[:, :3, :3], axis=1, keepdims=True)
    sampler = Sampler(
        Skeleton.from_pose("abc", parents[:3], Pose(axes, rest[:, :3, 3])), nodes, rest, to_engine, parents
    )

    general = sampler.clip("", Keys(0, 0.1, lambda times: worlds))
    quick = sampler.clip("", Keys(0, 0.1, (lambda times: worlds) if grows else None, lambda times: steps))
    assert_allclose(quick.rotations, general.rotations, atol=1e-9)
    assert_allclose(quick.origins, general.origins, atol=1e-9)
    assert quick.scaled_bones == (("b",) if grows else ())


def test_a_curve_of_the_same_size_with_other_times_is_read_for_itself():
    skeleton = full_body().skeleton
    clip = random_clip(skeleton)
    document = FbxDocument(encode_model(Body(skeleton, ()), ".fbx", [clip, replace(clip, name="quick", fps=60)]))
    reader = CurveReader(document.ticks_per_second)
    for item in document.all("AnimationCurve"):
        curve = reader.read(item.record)
        assert_allclose(curve.times * document.ticks_per_second, item.fields.floats("KeyTime"))
        assert_allclose(curve.values, item.fields.floats("KeyValueFloat"))
