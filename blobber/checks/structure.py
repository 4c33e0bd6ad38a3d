"""Bones, clips, regions, sockets and slots."""

from collections.abc import Iterator

import numpy as np

from blobber import contract
from blobber.assembly import with_head
from blobber.contract import ARMS, CLIP_FRAMES, TRUNK, Clause, bone_numbers, sections_of, spelled
from blobber.creature import Creature, anchor_of
from blobber.slots import SlotMeasurer
from rig import Model
from rig.rotations import degrees_between


def check_structure(creature: Creature) -> Iterator[Clause]:
    manifest, names = creature.manifest, creature.body.body.skeleton.names
    sections = sections_of(names)
    # A body with no limbs at all has whatever trunk suits it.
    bones = [bone for section in sections for bone in section.bones] if sections != (TRUNK,) else ["hips", "head"]
    yield _bones(creature.body, manifest.model, bones)
    yield _clips(creature.body, manifest.model)
    regions = {region for section in sections for region in section.regions}
    faults = [f"The region {name} is missing" for name in sorted(regions - set(manifest.regions))]
    faults += [f"The region {name} is not one that this body has" for name in sorted(set(manifest.regions) - regions)]
    yield Clause.counted("regions", "manifest", faults, f"List {', '.join(sorted(regions))}.")
    yield _sockets(creature, ARMS in sections)
    yield from _slots(creature)
    if not creature.heads and can_wear(creature, "neck"):
        yield _welded_head(creature)
    for part, head in zip(manifest.parts.heads, creature.heads, strict=True):
        yield _bones(head, part.model, list(contract.HEAD_BONES))
        yield _clips(head, part.model)
        yield from _jaw(head, part.model)


def _bones(model: Model, subject: str, wanted: list[str]) -> Clause:
    names = model.body.skeleton.names
    faults = [f"The bone {name} is missing" for name in wanted if name not in bone_numbers(names)]
    idle = np.flatnonzero(~model.body.weights.any(axis=0))
    faults += [f"The bone {names[bone]} moves no vertex" for bone in idle]
    if loose := int((~model.body.weights.any(axis=1)).sum()):
        faults.append(f"{loose} vertices follow no bone")
    return Clause.counted(
        "bones", subject, faults, "Give it the contract's bones by name, and weight some skin to each."
    )


def _clips(model: Model, subject: str) -> Clause:
    takes, faults = {take.name.lower(): take for take in model.takes}, []
    for name, frames in CLIP_FRAMES.items():
        if name not in takes:
            faults.append(f"The clip {name} is missing")
        elif (found := round(takes[name].load().seconds * contract.FPS)) != frames:
            faults.append(f"The clip {name} is {found} frames long, and must be {frames}")
    return Clause.counted(
        "clips", subject, faults, "Export the five clips at 30 frames a second, with both ends keyed."
    )


def _jaw(head: Model, subject: str) -> Iterator[Clause]:
    skeleton = head.body.skeleton
    jaw = bone_numbers(skeleton.names).get("jaw")
    takes = [take for take in head.takes if take.name.lower() in CLIP_FRAMES]
    if jaw is None or not takes:
        return
    opened = {t.name.lower(): degrees_between(skeleton.rotations[jaw], t.load().rotations[:, jaw]).max() for t in takes}
    errors = {name: abs(degrees - contract.JAW_DEGREES[name]) for name, degrees in opened.items()}
    name = max(errors, key=errors.__getitem__)
    fault = f"The jaw opens {opened[name]:.1f} degrees in {name}, which is {{}} off {contract.JAW_DEGREES[name]:g}"
    yield Clause.measured("jaw", subject, errors[name], contract.JAW_TOLERANCE, "degrees", fault, "Key it again.")


def _welded_head(creature: Creature) -> Clause:
    body, neck = creature.body.body, creature.manifest.sockets["neck"]
    socket, wanted = anchor_of(neck, body.skeleton), neck.size[1] if neck.size else 0.0
    own = body.weights[:, body.skeleton.index(socket.bone)] > 0.5
    found = ((body.positions[own] - socket.origin) @ socket.axes[:, 2]).max(initial=0)
    fault = f"It lists no head and has none welded on: the skin rises {found:.3f} m of the head's {wanted:.3f} m"
    return Clause.counted("head", "manifest", [fault] if found < 0.7 * wanted else [], "List a head under parts.")


def _sockets(creature: Creature, has_hands: bool) -> Clause:
    known, faults = bone_numbers(creature.body.body.skeleton.names), []
    for name, bone in contract.SOCKETS.items():
        socket = creature.manifest.sockets.get(name)
        if socket is None:
            faults.append(f"The socket {name} is missing")
        elif spelled(socket.bone) not in known:
            faults.append(f"The socket {name} is on {socket.bone}, which is not a bone of the model")
        elif spelled(socket.bone) != bone and (has_hands or name != "weapon"):
            faults.append(f"The socket {name} is on {socket.bone}, and must be on {bone}")
        elif name == "neck" and socket.size is None:
            faults.append("The socket neck has no size")
    return Clause.counted("sockets", "manifest", faults, "Every body has weapon, neck and tail, even with no tail.")


def _slots(creature: Creature) -> Iterator[Clause]:
    skeleton = creature.body.body.skeleton
    known = bone_numbers(skeleton.names)
    wanted = [slot for section in sections_of(skeleton.names) for slot in section.slots if slot[1] in known]
    slots = {(slot.kind, spelled(slot.bone)): slot for slot in creature.manifest.slots}
    faults = [f"The slot {kind} on {bone} is missing" for kind, bone in wanted if (kind, bone) not in slots]
    faults += [
        f"The slot {kind} is on {bone}, which is not a bone of the model" for kind, bone in slots if bone not in known
    ]
    yield Clause.counted("slots", "manifest", faults, "Give each slot of the contract once, on its own bone.")
    landmarks = {"hips", "spine", "head"}.union(*(section.bones for section in sections_of(skeleton.names)[1:]))
    if not landmarks <= known.keys() or not can_wear(creature, "neck"):
        return
    tape, errors = SlotMeasurer(with_head(creature, 0).body), {"": 0.0}
    for kind, bone in (slot for slot in wanted if slot in slots):
        stated = anchor_of(slots[kind, bone], skeleton)
        size, box = np.array(slots[kind, bone].size), tape.measure(kind, bone, stated.axes)
        if box is None:
            errors[f"{kind} on {bone} has no skin"] = 100.0
            continue
        faces = np.abs((box.anchor.origin - stated.origin) @ stated.axes) + np.abs(box.size - size) / 2
        sizes = (" x ".join(f"{side:.3f}" for side in sides) for sides in (size, box.size))
        errors["{} on {} is {} m, and its skin {} m".format(kind, bone, *sizes)] = float(100 * (faces / size).max())
    worst = max(errors, key=errors.__getitem__)
    fault, fix = f"The slot {worst}: a face of the box is off by {{}}", "Measure it on the exported skin, at rest."
    yield Clause.measured("slot-fit", "manifest", errors[worst], contract.SLOT_TOLERANCE, "%", fault, fix)


def can_wear(creature: Creature, name: str) -> bool:
    """Whether a socket is sound enough to attach a part to. If not, the clause on sockets has said why."""
    socket = creature.manifest.sockets.get(name)
    known = bone_numbers(creature.body.body.skeleton.names)
    return socket is not None and spelled(socket.bone) in known and (name != "neck" or socket.size is not None)
