"""The bodies that armour goes onto, as the race's package has them. So an adopted race gets the same armour."""

from dataclasses import replace

from armour import WornBody
from morphs import cut_body, with_closed_seams
from racekit.race import WrittenBody
from rig import Body
from tpactool import as_stored


def worn_body(written: WrittenBody) -> WornBody:
    body = written.body if written.from_package else _delivered(written)
    source, is_whole = written.reframed.source, written.layout == "whole"
    beards = written.beards if written.from_package else tuple(map(as_stored, written.beards))
    return WornBody(body, is_whole, written.source.blobber, source, written.reframed.owners, beards)


def _delivered(written: WrittenBody) -> Body:
    if written.layout == "whole":
        return as_stored(written.body)
    bald = written.bald.body
    # Lashes and brows that act become part of the face.
    meshes = (
        replace(m, kind="skin") if m.kind == "hair" else m for m in with_closed_seams(bald, cut_body(bald)).meshes
    )
    return as_stored(Body(bald.skeleton, (*meshes, *written.worn_styles)))
