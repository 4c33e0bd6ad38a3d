"""The anatomy behind the made-up rigs.

A figure is a set of limbs, each a line of joints inside a closed tube of skin. A family places its bones along those
lines, and each skinned bone takes the tube from its own place to the next one's.
"""

from dataclasses import dataclass, field

import numpy as np

from rig.arrays import FORWARD, RIGHT, UP, smoothstep
from rig.body import Body
from rig.geometry.surface import vertex_normals
from rig.human import HUMAN, HUMAN_HEIGHT, SIDES, TRUNK, arm, leg
from rig.mesh import Material, Mesh, strongest
from rig.rotations import about, frame, rotate, to_matrix
from rig.skeleton import Pose, Skeleton

DIGITS = ("thumb", "index", "middle", "ring", "pinky")
SIGN = {"l": -1, "r": 1}
WORD = {"l": "Left", "r": "Right"}


@dataclass
class Limb:
    joints: np.ndarray
    rings: list  # (place along the joints, radius toward `toward`, radius across it)
    toward: np.ndarray
    corners: int = 10

    def at(self, place):
        start = int(np.clip(np.floor(place), 0, len(self.joints) - 2))
        return self.joints[start] + (place - start) * (self.joints[start + 1] - self.joints[start])

    def tube(self):
        """Positions, triangles, and each vertex's place along the joints."""
        places, deep, wide = np.array(self.rings).T
        centres = np.array([self.at(place) for place in places])
        axes = frame(np.gradient(centres, axis=0), self.toward)
        angles = np.arange(self.corners) * 2 * np.pi / self.corners
        rims = np.stack(
            [0 * np.outer(deep, angles), np.outer(deep, np.cos(angles)), np.outer(wide, np.sin(angles))], -1
        )
        points = (centres[:, None] + rims @ axes.mT).reshape(-1, 3)
        a = np.arange(len(points)).reshape(-1, self.corners)
        b = np.roll(a, -1, axis=1)
        cap = np.full(self.corners, len(points))
        faces = [(a[:-1], b[:-1], b[1:]), (a[:-1], b[1:], a[1:]), (cap, b[0], a[0]), (cap + 1, a[-1], b[-1])]
        triangles = np.concatenate([np.stack(face, axis=-1).reshape(-1, 3) for face in faces])
        return np.vstack([points, centres[[0, -1]]]), triangles, np.r_[np.repeat(places, self.corners), places[[0, -1]]]


@dataclass
class Bone:
    name: str
    parent: str | None
    position: np.ndarray
    direction: np.ndarray
    limb: str | None  # the limb whose skin it carries, from `place` on
    place: float
    role: str | None
    owner: str | None


@dataclass
class Figure:
    limbs: dict
    bones: list = field(default_factory=list)

    def add(self, name, parent, limb, place, role=None, *, owner=None, skin=True, shift=(0, 0, 0)):
        line = self.limbs[limb]
        direction = line.at(place + 0.1) - line.at(place)
        owner = owner or role or next((bone.owner for bone in self.bones if bone.name == parent), "pelvis")
        position = line.at(place) + shift
        self.bones.append(Bone(name, parent, position, direction, limb if skin else None, place, role, owner))
        return name

    def chain(self, parent, limb, *links, skin=True):
        """Bones that hang one on another. Each link is a name, a place and perhaps a role."""
        for name, place, *role in links:
            parent = self.add(name, parent, limb, place, *role, skin=skin)
        return parent

    def helper(self, name, parent, position=(0, 0, 0)):
        self.bones.append(Bone(name, parent, np.array(position, float), UP, None, 0, None, "pelvis"))
        return name

    def playing(self, role):
        return next(bone.name for bone in self.bones if bone.role == role)

    def trunk(self, parent, *names, skin=True):
        return self.chain(parent, "trunk", *zip(names, range(6), TRUNK, strict=True), skin=skin)

    def leg(self, side, parent, *names, skin=True):
        roles = leg(side) if skin else (None,) * 4
        return self.chain(parent, f"{side}_leg", *zip(names, range(4), roles, strict=False), skin=skin)

    def arm(self, side, parent, *names, skin=True):
        roles = (f"{side}_clavicle", *arm(side)) if skin else (None,) * 4
        return self.chain(parent, f"{side}_arm", *zip(names, range(4), roles, strict=False), skin=skin)

    def fingers(self, side, parent, pattern, *, tips=False, palms=False, digits=DIGITS, skin=True):
        for digit in digits:
            limb, above, owner = f"{side}_{digit}", parent, f"{side}_hand"
            if palms and digit != "thumb":
                inward = 0.7 * (self.limbs[f"{side}_arm"].at(3) - self.limbs[limb].at(0))
                above = self.add(pattern.format(digit, 0), parent, limb, 0, owner=owner, skin=False, shift=inward)
            for joint in range(3 + tips):
                name = pattern.format(digit, joint + 1)
                above = self.add(name, above, limb, joint, owner=owner, skin=skin and joint < 3)

    def body(self, axes="along", skinned=True):
        names = [bone.name for bone in self.bones]
        parents = np.array([names.index(bone.parent) if bone.parent else -1 for bone in self.bones])
        frames = {
            "along": frame(np.array([bone.direction for bone in self.bones]), FORWARD)[..., [2, 0, 1]],
            "world": np.tile(np.eye(3), (len(names), 1, 1)),
            "random": to_matrix(np.random.default_rng(0).normal(size=(len(names), 4))),
        }[axes]
        skeleton = Skeleton.from_pose(names, parents, Pose(frames, np.array([bone.position for bone in self.bones])))
        return Body(skeleton, (self._skin(),) if skinned else ())

    def _skin(self):
        points, faces, tables = [], [], []
        for name, limb in self.limbs.items():
            positions, triangles, places = limb.tube()
            if name == "trunk":
                positions[np.abs(places - 5.3).argmin()] += 0.03 * FORWARD  # the nose
            if name.endswith("_leg"):
                positions[places >= 3, 2] = np.maximum(positions[places >= 3, 2], 0.012)
                positions[positions[:, 2] < 0.02, 2] = 0  # flat soles
            faces.append(triangles + sum(map(len, points)))
            points.append(positions)
            tables.append(self._weights(name, places))
        positions, triangles = np.concatenate(points), np.concatenate(faces)
        uvs = (positions[:, [0, 2]] - positions[:, [0, 2]].min(axis=0)) / np.ptp(positions, axis=0).max()
        normals = vertex_normals(positions, triangles)
        return Mesh("body", positions, normals, uvs, triangles, *strongest(np.concatenate(tables)), Material("skin"))

    def _weights(self, limb, places):
        carriers = sorted((bone.place, index) for index, bone in enumerate(self.bones) if bone.limb == limb)
        if not carriers:  # Fingers with no bones follow the end of the arm.
            return self._weights(f"{limb[0]}_arm", np.full(len(places), 9.0))
        table = np.zeros((len(places), len(self.bones)))
        table[:, carriers[0][1]] = 1
        for place, index in carriers[1:]:
            share = smoothstep(place - 0.2, place + 0.2, places)
            table *= 1 - share[:, None]
            table[:, index] = share
        return table


def _turned(points, pivot, axis, degrees):
    return pivot + rotate(about(axis, np.radians(degrees)), points - pivot)


def round_rings(*rings):
    return [(place, radius, radius) for place, radius in rings]


def _leg_limb(side, stretch, girth, crouch, digitigrade):
    hip, knee, ankle, ball = (HUMAN.position(name) for name in leg(side))
    thigh, calf = stretch * (knee - hip), stretch * (ankle - knee)
    toes = [ball + 0.02 * UP, ball + 0.08 * FORWARD + 0.02 * UP]
    if digitigrade:
        ankle, crouch, thigh, calf = ankle + 0.03 * FORWARD + 0.2 * UP, 35, 0.9 * thigh, 0.85 * calf
    knee = ankle - _turned(calf, 0, RIGHT, -crouch)
    hip = knee - _turned(thigh, 0, RIGHT, crouch)
    thick = [(-0.1, 0.05), (0.05, 0.085), (0.45, 0.08), (0.85, 0.06), (1, 0.055), (1.3, 0.06), (1.8, 0.04)]
    foot = [(2.05, 0.055, 0.04), (2.4, 0.085, 0.042), (2.75, 0.045, 0.046), (3, 0.025, 0.048), (4, 0.02, 0.035)]
    rings = [(place, girth * a, girth * b) for place, a, b in round_rings(*thick)] + foot
    return Limb(np.array([hip, knee, ankle, *toes]), [(place, b, a) for place, a, b in rings], RIGHT)


def _arm_limbs(side, shift, stretch, girth, arms_down):
    collar, shoulder, elbow, wrist = (HUMAN.position(name) for name in (f"{side}_clavicle", *arm(side)))
    along = HUMAN.rest.axes[HUMAN.index(f"{side}_hand")][:, 0]
    palm = SIGN[side] * np.cross(FORWARD, along)
    outer = shoulder + stretch * (np.array([elbow, wrist]) - shoulder)
    knuckle = outer[1] + 0.095 * along
    lines = {"arm": np.array([shoulder, *outer, knuckle])}
    lines["thumb"] = outer[1] + np.outer([0.02, 0.05, 0.075, 0.095], along) + 0.012 * palm
    lines["thumb"] += np.outer([0.022, 0.05, 0.068, 0.08], FORWARD)
    for digit, across, size in zip(DIGITS[1:], (0.032, 0.011, -0.011, -0.032), (0.95, 1, 0.95, 0.8), strict=True):
        lines[digit] = knuckle + np.outer([0, 0.04, 0.066, 0.088], size * along) + across * FORWARD
    turn = 0 if arms_down is None else SIGN[side] * (arms_down - 33.4)
    wider = SIGN[side] * 0.17 * (girth - 1) * RIGHT
    lines = {name: _turned(line, shoulder, FORWARD, turn) + shift + wider for name, line in lines.items()}
    thick = round_rings((0.4, 0.04), (0.9, 0.058), (1.15, 0.056), (1.5, 0.048), (1.85, 0.04), (2, 0.04), (2.3, 0.042))
    hand = [(2.7, 0.032, 0.03), (3, 0.03, 0.022), (3.35, 0.044, 0.017), (4, 0.046, 0.013)]
    rings = [(place, girth * a, girth * b) for place, a, b in thick] + hand
    limbs = {f"{side}_arm": Limb(np.vstack([collar + shift, lines.pop("arm")]), rings, FORWARD)}
    finger = round_rings((-0.2, 0.01), (1, 0.0095), (2, 0.009), (3, 0.007))
    return limbs | {f"{side}_{name}": Limb(line, finger, FORWARD, 6) for name, line in lines.items()}


def human_figure(legs, arms, girth, head, arms_down, hunch, crouch, digitigrade):
    limbs = {f"{side}_leg": _leg_limb(side, legs, girth, crouch, digitigrade) for side in SIDES}
    spine = np.array([HUMAN.position(name) for name in TRUNK])
    spine += limbs["l_leg"].joints[0] - HUMAN.position("l_thigh")
    spine[:, 0] = 0
    for joint in (1, 2, 3):
        spine[joint:] = _turned(spine[joint:], spine[joint], RIGHT, -hunch / 3)
    crown = spine[-1] + head * (HUMAN_HEIGHT - HUMAN.position("head")[2]) * UP
    torso = [(-1, 0.06, 0.1), (-0.2, 0.11, 0.17), (1, 0.1, 0.15), (2, 0.105, 0.15), (3, 0.12, 0.17), (3.7, 0.09, 0.16)]
    skull = [(5.05, 0.085, 0.062), (5.17, 0.097, 0.072), (5.3, 0.1, 0.077), (5.45, 0.1, 0.08), (5.7, 0.095, 0.077)]
    rings = [(place, girth * a, girth * b) for place, a, b in torso] + round_rings((4.1, 0.06), (4.7, 0.055))
    rings += [(place, head * a, head * b) for place, a, b in (*skull, (5.9, 0.062, 0.052), (6, 0.02, 0.02))]
    limbs["trunk"] = Limb(np.vstack([spine, crown]), rings, FORWARD, 16)
    top = spine[3] + 0.68 * (spine[4] - spine[3])
    rest_top = HUMAN.position("spine2") + 0.68 * (HUMAN.position("neck") - HUMAN.position("spine2"))
    for side in SIDES:
        limbs |= _arm_limbs(side, top - rest_top, arms, girth, arms_down)
    return Figure(limbs)
