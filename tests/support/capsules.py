"""Measures of hit capsules that share no sampling or distance code with the fit."""

import numpy as np
from scipy.spatial import cKDTree

from rig.rotations import about, frame, to_matrix, to_quaternion
from rig.skeleton import Pose, Skeleton
from rig.skinning import skin


def skin_points(body, count, random):
    """Points at random by area, and their weights."""
    a, b, c = body.positions[body.triangles].transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    corners = body.triangles[random.choice(len(areas), count, p=areas / areas.sum())]
    shares = np.diff(np.sort(random.random((count, 2))), prepend=0, append=1)
    return [sum(shares[:, [k]] * table[corners[:, k]] for k in range(3)) for table in (body.positions, body.weights)]


def world_capsules(physics, pose, kind="hit"):
    """Bone index -> (one end, the other, radius)."""
    capsules = {bone: getattr(part, kind) for bone, part in enumerate(physics.bones)}
    return {b: (*(c.ends @ pose.axes[b].T + pose.positions[b]), c.radius) for b, c in capsules.items() if c}


def world_joint_frames(physics, skeleton):
    axes = [skeleton.rest.axes[skeleton.index(joint.child)] @ to_matrix(joint.rotation) for joint in physics.joints]
    return to_quaternion(np.array(axes))


def outside_by(points, capsules):
    gaps = np.full(len(points), np.inf)
    for start, end, radius in capsules:
        along = np.clip((points - start) @ (end - start) / ((end - start) @ (end - start)), 0, 1)
        gaps = np.minimum(gaps, np.linalg.norm(points - start - along[:, None] * (end - start), axis=1) - radius)
    return gaps


def judge(body, physics, count=40_000):
    """The share of the skin held, and of the outer surface within 3% and 6% of the height from the skin."""
    random = np.random.default_rng(7)
    points = skin_points(body, count, random)[0]
    capsules = list(world_capsules(physics, body.skeleton.rest).values())
    height = np.ptp(body.positions[:, 2])
    surface = np.concatenate([_surface(*capsule, 2000 / height**2, random) for capsule in capsules])
    distances = cKDTree(points, balanced_tree=False).query(surface[outside_by(surface, capsules) > -1e-9])[0] / height
    return (outside_by(points, capsules) <= 0).mean(), (distances <= 0.03).mean(), (distances <= 0.06).mean()


def held_in_poses(body, physics, rotations):
    """The share of the skin held in each of some poses."""
    points, weights = skin_points(body, 2000, np.random.default_rng(7))
    shares = []
    for pose in map(body.skeleton.pose, rotations):
        posed = skin(points, weights, body.skeleton.rest, pose)
        shares.append((outside_by(posed, world_capsules(physics, pose).values()) <= 0).mean())
    return np.array(shares)


def along_y_and_rolled(skeleton, seed=0):
    """The same joints as an artist's rig has them: each bone along its own +Y, and rolled at random."""
    joints = skeleton.rest.positions
    ends = np.array([joints[below[0]] if below else joints[b] + (0, 0, 1) for b, below in enumerate(skeleton.children)])
    along_x = frame(ends - joints, np.array([0.3, 0.5, 0.8]))
    rolls = to_matrix(about(np.array([0.0, 1.0, 0.0]), np.random.default_rng(seed).uniform(0, 2 * np.pi, len(joints))))
    return Skeleton.from_pose(skeleton.names, skeleton.parents, Pose(along_x[:, :, [2, 0, 1]] @ rolls, joints))


def _surface(start, end, radius, density, random):
    span = np.linalg.norm(end - start)
    axis = (end - start) / span
    count = int(density * 2 * np.pi * radius * (span + 2 * radius)) + 1
    # Equal steps along a capsule's axis have equal areas, on the caps as on the side.
    heights = random.uniform(-radius, span + radius, count)
    rims = np.sqrt(radius**2 - (heights - np.clip(heights, 0, span)) ** 2)
    outward = np.cross(axis, random.normal(size=(count, 3)))
    return start + heights[:, None] * axis + rims[:, None] * outward / np.linalg.norm(outward, axis=1, keepdims=True)
