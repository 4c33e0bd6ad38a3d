"""What a model file holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rig.body import Body
from rig.clip import Clip


@dataclass(frozen=True)
class Take:
    """A clip that is sampled on request, since most jobs need none and one bad clip must not spoil the rest."""

    name: str
    load: Callable[[], Clip]


@dataclass(frozen=True, eq=False)
class Model:
    body: Body
    takes: tuple[Take, ...] = ()
    declared_roles: Mapping[str, str] = field(default_factory=dict)  # a VRM's own map: its role -> bone name
    notes: tuple[str, ...] = ()  # what the user should know about the reading, such as a texture not found
