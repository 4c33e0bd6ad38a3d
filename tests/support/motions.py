"""Made-up clips on `human_skeleton`, whose strides, footfalls and contacts are known exactly."""

import numpy as np

from rig.arrays import FORWARD, RIGHT, UP, smoothstep
from rig.clip import Clip
from rig.human import HUMAN, SIDES, arm, grip, leg
from rig.rotations import about, continuous, to_matrix
from rig.skeleton import Pose
from rig.two_bone_ik import Chain


class Puppet:
    """The human at rest on every frame, to be moved in the model's space."""

    def __init__(self, frames):
        self.axes = np.repeat(HUMAN.rest.axes[None], frames, axis=0)
        self.positions = np.repeat(HUMAN.rest.positions[None], frames, axis=0)

    def at(self, name):
        return self.positions[:, HUMAN.index(name)].copy()

    def move(self, offsets):
        self.positions += np.reshape(offsets, (-1, 1, 3))
        return self

    def turn(self, name, axis, degrees):
        return self.turn_by(name, to_matrix(about(axis, np.radians(degrees))))

    def turn_by(self, name, turns):
        bones, pivot = HUMAN.subtree(HUMAN.index(name)), self.at(name)[:, None]
        turns = np.broadcast_to(turns, (len(self.axes), 3, 3))
        self.axes[:, bones] = turns[:, None] @ self.axes[:, bones]
        self.positions[:, bones] = pivot + (self.positions[:, bones] - pivot) @ turns.mT
        return self

    def reach(self, joints, goals, hinge):
        """Put a limb's end on the goals. It keeps its orientation."""
        root, middle, end = map(self.at, joints[:3])
        upper, lower, _ = Chain(middle - root, end - middle, np.broadcast_to(hinge, root.shape)).solve(goals - root)
        self.turn_by(joints[0], upper).turn_by(joints[1], lower @ upper.mT)
        return self.turn_by(joints[2], lower.mT)

    def plant_feet(self):
        for side in SIDES:
            self.reach(leg(side), HUMAN.position(f"{side}_foot"), -RIGHT)
        return self

    def clip(self, name):
        rotations, origins = Pose(self.axes, self.positions).local(HUMAN.parents)
        return Clip.from_root_motion(name, HUMAN, continuous(rotations), origins[:, 0] - HUMAN.origins[0])


def walk(
    name="Walk", stride=1.2, frames=40, left_lands=0.0, cycles=1, travels=False, crouch=0.12, heel_lift=0, course=0
):
    """Each foot is down for 60% of a cycle. The last frame repeats the first. `course` is degrees to the left."""
    way = to_matrix(about(UP, np.radians(course))) @ FORWARD
    time = np.arange(frames * cycles + 1) / frames
    puppet = Puppet(len(time)).move(-crouch * UP + 0.01 * np.cos(4 * np.pi * time)[:, None] * UP)
    sway = 6 * np.sin(2 * np.pi * time)
    puppet.turn("pelvis", UP, sway).turn("spine1", UP, -1.5 * sway)
    for side, lands in zip(SIDES, (left_lands, left_lands + 0.5), strict=True):
        phase = (time - lands) % 1
        swing = np.clip((phase - 0.6) / 0.4, 0, 1)
        ahead = stride * (0.3 - phase + smoothstep(0, 1, swing))
        lift = 0.12 * np.sin(np.pi * swing) ** 0.5
        puppet.reach(leg(side), HUMAN.position(f"{side}_foot") + np.outer(ahead, way) + np.outer(lift, UP), -RIGHT)
        puppet.turn(f"{side}_foot", UP, -sway).turn(f"{side}_foot", RIGHT, -heel_lift * np.sin(np.pi * swing))
        puppet.turn(arm(side)[0], RIGHT, -20 * np.cos(2 * np.pi * phase))
    return (puppet.move(np.outer(stride * time, way)) if travels else puppet).clip(name)


def idle(name="Idle", frames=30):
    wave = np.sin(np.linspace(0, 2 * np.pi, frames + 1))
    return (
        Puppet(frames + 1).move(np.outer(0.01 * wave - 0.03, UP)).turn("spine", RIGHT, 3 * wave).plant_feet().clip(name)
    )


def attack(name="Attack", frames=40, contact=25):
    """The right arm goes up slowly, and comes down fastest at `contact`."""
    time = np.arange(frames + 1.0)
    raised = 150 * smoothstep(0, contact - 6, time) - 130 * smoothstep(contact - 4, contact + 4, time)
    return Puppet(frames + 1).turn(arm("r")[0], FORWARD, 25).turn(arm("r")[0], RIGHT, raised).clip(name)


def cut(name, side):
    """The right arm, held level, sweeps across the front: from the right if `side` is 1, from the left if -1."""
    time, shoulder = np.arange(31.0), arm("r")[0]
    swept = side * (-60 * smoothstep(0, 16, time) + 120 * smoothstep(17, 25, time))
    return Puppet(31).turn(shoulder, FORWARD, 30).turn(shoulder, RIGHT, 80).turn(shoulder, UP, swept).clip(name)


def thrust(name):
    time = np.arange(31.0)
    ahead = 0.2 - 0.15 * smoothstep(0, 16, time) + 0.45 * smoothstep(17, 24, time)
    goals = HUMAN.position(arm("r")[0]) + np.outer(ahead, FORWARD) + [0.05, 0, -0.2]
    return Puppet(31).reach(arm("r"), goals, RIGHT).clip(name)


def hit(name="Hit", frames=12):
    return Puppet(frames + 1).turn("spine", RIGHT, 20 * np.sin(np.linspace(0, np.pi, frames + 1))).clip(name)


def death(name="Death", frames=36, back=0.7):
    fallen = smoothstep(0, 1, np.linspace(0, 1, frames + 1))
    puppet = Puppet(frames + 1).turn("pelvis", RIGHT, 85 * fallen)
    return puppet.move(np.outer(fallen, -back * FORWARD - 0.72 * UP)).clip(name)


def staff(name="Staff", frames=30, apart=0.3):
    """Both fists hold one shaft, which sways in front of the chest."""
    sway = np.sin(np.linspace(0, 2 * np.pi, frames + 1))
    puppet = Puppet(frames + 1)
    held = to_matrix(about(RIGHT, 0.2 * sway)) @ np.column_stack([FORWARD, -RIGHT, UP])
    shaft = held @ to_matrix(HUMAN.rotations[HUMAN.index(grip("r"))])[:, 2]
    middle = np.array([0, 0.33, 1.2]) + np.outer(0.05 * sway, RIGHT)
    for side, along, flip in (("l", -0.5, np.diag([1, -1, -1])), ("r", 0.5, np.eye(3))):
        hand, wrist = HUMAN.index(f"{side}_hand"), arm(side)[2]
        axes = held @ flip
        goal = middle + along * apart * shaft - axes @ HUMAN.origins[HUMAN.index(grip(side))]
        upper = HUMAN.position(arm(side)[1]) - HUMAN.position(arm(side)[0])
        puppet.reach(arm(side), goal, np.cross(upper, FORWARD) / np.linalg.norm(np.cross(upper, FORWARD)))
        puppet.turn_by(wrist, axes @ puppet.axes[:, hand].mT)
    return puppet.clip(name)


def five_clips():
    return [idle(), walk(), attack(), hit(), death()]
