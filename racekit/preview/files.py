"""The files beside a module that show it: a picture after every build, and a page and a model on request."""

from dataclasses import replace

from audit import Scope
from race_xml import OFFICIAL_IDS
from racekit.preview.delivery import Delivery
from racekit.preview.people import People
from racekit.results import BuildResult
from racekit_common import RacekitError, cached, write_file
from tpactool import files_under


def with_previews(build: BuildResult, scope: Scope, packages: object) -> BuildResult:
    """Draw each race's picture, and write again any page that exists, with what it was asked to hold.

    `packages` changes when those of the game or the module do.
    """
    delivery, notes = Delivery(scope), []
    lenders = (each.folder for each in scope.order if each is not delivery.module and each.id not in OFFICIAL_IDS)
    lent = [file for folder in lenders for file in files_under(folder, (".tpac", ".rdc"))]
    pages = {race.preview.with_suffix(".html"): race.name for race in build.races}
    for race, page in zip(build.races, pages, strict=True):
        if not race.has_picture:
            continue
        people = people_of(delivery, race.id)
        write_file(race.preview, cached(_picture, people, packages, lent))
        if page.exists():
            from racekit.preview.page import heading, write_again

            try:
                write_again(page, people, build.audit, heading(page, pages, [*race.notes, *build.notes]))
            except RacekitError as error:  # The module is whole, and a file may only be open in another program.
                notes.append(f"The preview was not brought up to date. {error.cause} Run `racekit preview`.")
    return replace(build, notes=(*build.notes, *notes))


def _picture(people: People, *_packages: object) -> bytes:
    from racekit.preview.picture import draw_picture

    return draw_picture(people)


def people_of(delivery: Delivery, race: str) -> People:
    people = People(delivery, race)
    if not people.skins:
        cause = next(iter(delivery.unreadable.values()), "")
        raise RacekitError(
            f"The module {delivery.module.folder} has no skins for the race {race}. {cause}".strip(),
            "Run `racekit audit` on it to see why, or build it again.",
        )
    return people
