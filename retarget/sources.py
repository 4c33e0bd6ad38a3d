"""Retarget clips that come from several rigs, with one plan for each rig."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from retarget.measures import Measures, measure
from retarget.plan import plan_retarget
from retarget.rigs import RetargetRig
from retarget.solve import retarget
from rig import Clip

_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class SourceClip:
    clip: Clip
    rig: RetargetRig  # one object for all clips of one rig
    path: Path | None
    notes: tuple[str, ...] = ()


def retarget_all(motions: Sequence[SourceClip], target: RetargetRig, stance: SourceClip | None) -> list[Clip]:
    """`stance` counts for the rigs that have its bones."""

    def work(source: RetargetRig, places: list[int]) -> list[Clip]:
        fits = stance is not None and stance.rig.skeleton.names == source.skeleton.names
        neutral = source.poses(stance.clip)[0] if stance and fits else None
        return retarget(plan_retarget(source, target, neutral), [motions[place].clip for place in places])

    return _by_rig(motions, work)


def measure_all(motions: Sequence[SourceClip], target: RetargetRig, results: Sequence[Clip]) -> list[Measures]:
    def work(source: RetargetRig, places: list[int]) -> list[Measures]:
        return measure(source, target, [motions[place].clip for place in places], [results[place] for place in places])

    return _by_rig(motions, work)


def _by_rig(motions: Sequence[SourceClip], work: Callable[[RetargetRig, list[int]], list[_Result]]) -> list[_Result]:
    """The results, in the order of the motions."""
    rigs: dict[RetargetRig, list[int]] = {}
    for place, motion in enumerate(motions):
        rigs.setdefault(motion.rig, []).append(place)
    done: dict[int, _Result] = {}
    for source, places in rigs.items():
        done |= dict(zip(places, work(source, places), strict=True))
    return [done[place] for place in range(len(motions))]
