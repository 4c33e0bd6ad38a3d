"""Retarget clips that come from several rigs, with one plan for each rig."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from racekit.clips.library import Motion
from retarget.figure import Figure
from retarget.measures import Measures, measure
from retarget.plan import plan_retarget
from retarget.retargeting import retarget
from rig.clip import Clip

_Result = TypeVar("_Result")


def carry(motions: Sequence[Motion], target: Figure, stance: Motion | None) -> list[Clip]:
    """`stance` counts for the rigs that have its bones."""

    def work(source: Figure, places: list[int]) -> list[Clip]:
        fits = stance is not None and stance.figure.skeleton.names == source.skeleton.names
        neutral = source.poses(stance.clip)[0] if stance and fits else None
        return retarget(plan_retarget(source, target, neutral), [motions[place].clip for place in places])

    return _by_rig(motions, work)


def measure_carried(motions: Sequence[Motion], target: Figure, results: Sequence[Clip]) -> list[Measures]:
    def work(source: Figure, places: list[int]) -> list[Measures]:
        return measure(source, target, [motions[place].clip for place in places], [results[place] for place in places])

    return _by_rig(motions, work)


def _by_rig(motions: Sequence[Motion], work: Callable[[Figure, list[int]], list[_Result]]) -> list[_Result]:
    """The results, in the order of the motions."""
    rigs: dict[Figure, list[int]] = {}
    for place, motion in enumerate(motions):
        rigs.setdefault(motion.figure, []).append(place)
    done: dict[int, _Result] = {}
    for source, places in rigs.items():
        done |= dict(zip(places, work(source, places), strict=True))
    return [done[place] for place in range(len(motions))]
