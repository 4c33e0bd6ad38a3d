"""The collision capsules that `refit` writes for cloth. Those of earlier runs stay in the file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from armour import RefittedPiece, Wearer
from race_xml import CLOTH_BODIES, HUMAN_SKELETON, RaceSpec, cloth_bodies_root, read_xml, serialise
from racekit.steps.cloth import cloth_bodies, naming_cloth_bodies
from tpactool import Item


def with_capsules(
    done: Sequence[RefittedPiece], wearer: Wearer, spec: RaceSpec, path: Path
) -> tuple[list[RefittedPiece], dict[Path, list[bytes]], list[str]]:
    """The pieces with cloth that collides with the race's shape, the file for that if any, and a note on it."""
    items = [one for each in done for one in (*each.variants.values(), *each.proxies) if isinstance(one, Item)]
    bodies = {kind: worn.body for kind, worn in wearer.bodies.items()}
    made = cloth_bodies(items, wearer.id, spec.skeleton or HUMAN_SKELETON, bodies, wearer.own_bones)
    if not made:
        return list(done), {}, []
    named = {item.name: item for item in naming_cloth_bodies(items, made)}
    pieces = [
        replace(
            each,
            variants={s: named[v.name] if isinstance(v, Item) else v for s, v in each.variants.items()},
            proxies=tuple(named[proxy.name] for proxy in each.proxies),
        )
        for each in done
    ]
    root = cloth_bodies_root(made)
    if path.exists():
        root[:0] = [old for old in read_xml(path).root if old.get("name") not in named]
    note = f"Its cloth collides with the capsules in {path.name}. Add them to your module's {CLOTH_BODIES}."
    return pieces, {path: [serialise(root)]}, [note]
