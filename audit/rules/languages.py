"""Translations of a module's names."""

from audit.loaded import data_files
from audit.report import Faults, Flaw
from audit.rule import CODE, Scope, Topic
from race_xml import ITEMS, TROOPS, Origin, Problem, find_path

topic = Topic("troops", "Translations")


@topic.rule("warning", "That language shows the English names.", "Correct the file, or its xml_path.", CODE)
def language_file_unread(scope: Scope) -> Faults:
    """A `language_data.xml` names a file that the game can't use.

    The file is missing, has an XML syntax error, or does not begin with `<?xml` and then its root element.
    """
    for module in (module for module in scope.audited if not module.official):
        for path in (path for path in data_files(module, ".xml") if path.name.lower() == "language_data.xml"):
            listing = scope.read(path, module.id)
            if isinstance(listing, Problem):
                yield Flaw(path.name, listing.origin, listing.message)
                continue
            for row in listing.root.iterfind("LanguageFile[@xml_path]"):
                name = row.attrib["xml_path"]
                if (found := find_path(module.folder, f"ModuleData/Languages/{name}")) is None or not found.is_file():
                    yield Flaw(name, listing.origin(row), f'ModuleData/Languages has no "{name}".', same="missing")
                elif isinstance(file := scope.read(found, module.id), Problem):
                    yield Flaw(name, file.origin, file.message)
                elif file.root.getprevious() is not None or b"<?xml" not in found.read_bytes()[:16].replace(b"\0", b""):
                    cause = f"{found.name} does not begin with the XML declaration, and then at once its root."
                    yield Flaw(name, Origin(module.id, found, 1), cause)


@topic.rule(
    "note",
    "In every language except English, it has the original's name.",
    "Give it a key of its own, in {=key}.",
    CODE,
)
def name_key_reused(scope: Scope) -> Faults:
    """A renamed copy of a troop or an item still has the original's translation key.

    Only modules with a race are checked.
    """
    for xml_id in (TROOPS, ITEMS) if scope.own_skins else ():
        for document in scope.own_documents(xml_id)[:1]:
            rows = [row for row in document.root.iterfind("*[@name]") if row.attrib["name"].startswith("{=")]
            names = {row: row.attrib["name"].partition("}")[::2] for row in rows}
            official = {names[row] for row in rows if scope.is_official(document, row)}
            texts = {key: text for key, text in official if key not in ("{=!", "{=*", "{=")}
            for row in (row for row in rows if names[row][0] in texts and names[row] not in official):
                cause = f'{row.get("id")} is named "{names[row][1]}", under the key of "{texts[names[row][0]]}".'
                if scope.made(document, row):
                    yield Flaw(row.get("id", ""), scope.place(document, row), cause, same="key")
