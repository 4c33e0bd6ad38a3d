"""The contract's checks. Those of motion run over every frame of the five clips."""

from blobber.checks.neck import check_neck
from blobber.checks.roots import check_roots
from blobber.checks.structure import check_structure
from blobber.checks.tail import check_tail
from blobber.contract import Clause
from blobber.creature import Creature

__all__ = ["Clause", "check_creature"]


def check_creature(creature: Creature) -> tuple[Clause, ...]:
    return (*check_structure(creature), *check_neck(creature), *check_roots(creature), *check_tail(creature))
