"""preview.html: one page that needs no network, and preview.glb beside it."""

import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import msgspec
from lxml import etree, html
from lxml.html.builder import E

from audit import AuditReport
from racekit.native import human_body
from racekit.preview.figures import Likeness, plain_figure, tinted_meshes
from racekit.preview.packing import Blobs, Json, as_json, is_unseen
from racekit.preview.people import People
from racekit.preview.scene import PageScene
from racekit.preview.wishes import Wishes
from racekit_common import file_errors, write_file
from rig import Body
from rig.formats import write_model

_MARK = "racekit-preview"
_MODEL_CLIPS = 60  # Other viewers are slow with many more.


@dataclass(frozen=True)
class PageHeading:
    """What a page says that the module's files do not."""

    name: str
    notes: Sequence[str]
    warnings: Sequence[str]  # told with what is left out
    others: Mapping[Path, str]  # the pages of the module's other races, and their names


def heading(page: Path, pages: Mapping[Path, str], notes: Sequence[str], warnings: Sequence[str] = ()) -> PageHeading:
    return PageHeading(pages[page], notes, warnings, {other: name for other, name in pages.items() if other != page})


def write_again(page: Path, people: People, report: AuditReport, top: PageHeading) -> None:
    scene = PageScene(people, report, wishes_in(page))
    write_page(page, scene, top)
    with file_errors():
        write_glb(page.with_suffix(".glb"), scene, force=False)


def wishes_in(page: Path) -> Wishes:
    """What a page was asked to hold, so that a build can keep it."""
    with suppress(OSError, etree.LxmlError, msgspec.DecodeError), page.open("rb") as file:
        head = html.document_fromstring(b"".join(file.readlines(100_000)).partition(b"<title")[0])
        return msgspec.json.decode(str(head.xpath(f"string(//meta[@name='{_MARK}']/@content)")), type=Wishes)
    return Wishes()


def write_page(path: Path, scene: PageScene, heading: PageHeading) -> None:
    data = scene.describe()
    scene.left_out[:0] = heading.warnings
    data |= {
        "leftOut": scene.left_out,
        "notes": heading.notes,
        "races": [{"name": name, "page": quote(page.name)} for page, name in heading.others.items()],
    }
    write_file(path, _markup(heading.name, scene.wishes, data, scene.blobs))


def _markup(name: str, wishes: Wishes, data: Json, blobs: Blobs) -> bytes:
    """lxml writes it, so the user's text stays text."""
    sources = {file.name: file.read_text("utf-8") for file in files(__package__).joinpath("viewer").iterdir()}
    page = html.document_fromstring(sources["index.html"])
    for element in page.iter("title", "h1"):
        element.text = name
    for element in page.iterfind(f".//meta[@name='{_MARK}']"):
        element.set("content", as_json(vars(wishes)))
    # An import map lets the modules find each other inside the one file, by bare names.
    modules = {
        f"viewer/{file}": "data:text/javascript;charset=utf-8;base64,"
        + base64.b64encode(sources[file].replace('from "./', 'from "viewer/').encode()).decode()
        for file in sorted(sources)
        if file.endswith(".js")
    }
    head, body = page
    head.extend([E.style(sources["style.css"]), E.script(as_json({"imports": modules}), type="importmap")])
    body.append(E.script(as_json(data), type="application/json", id="scene"))
    body.extend(E.script(text, type="application/json", id=f"blob-{n}") for text, n in blobs.numbers.items())
    body.append(E.script('import "viewer/main.js";', type="module"))
    return html.tostring(page, doctype="<!doctype html>", encoding="utf-8")


def write_glb(path: Path, scene: PageScene, force: bool) -> Path | None:
    """The man at the game's size, in the first armour that shows, with the page's first clips. Returns any backup."""
    people = scene.people
    dressed = (one.figures[0] for one in scene.subjects if one.group == "Items" and _shows(people, one.figures[0]))
    man = next(dressed, None) or plain_figure(people, people.skins[0])
    meshes = tuple(mesh for drawn, mesh in tinted_meshes(people, man) if drawn.bone is None and not is_unseen(mesh))
    body = Body(people.skeleton, meshes or human_body(people.delivery.index).meshes)
    scale = man.look.agent_scale
    clips = [replace(clip, origins=scale * clip.origins) for clip in scene.clip_list.clips[:_MODEL_CLIPS]]
    return write_model(path, body.moved(scale=scale), clips, force=force)


def _shows(people: People, figure: Likeness) -> bool:
    worn = (mesh for drawn, mesh in tinted_meshes(people, figure) if drawn.slot and drawn.bone is None)
    return not all(map(is_unseen, worn))
