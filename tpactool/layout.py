"""Items as the files of a module: published for players, or editable in the Modding Kit."""

from collections.abc import Iterable, Sequence

from tpactool.editor_layout import FbxSource, editor_chunks
from tpactool.folders import PUBLISHED
from tpactool.guids import NO_GUID, stable_guid
from tpactool.items import Item
from tpactool.package import Package, package_chunks
from tpactool.versions import RecordVersions, with_versions


def module_chunks(
    module: str,
    items: Iterable[Item],
    versions: RecordVersions | None = None,
    editor_sources: Sequence[FbxSource] | None = None,
) -> dict[str, Iterable[bytes]]:
    """Each file's path in the module, and its bytes piece by piece. With sources, even none, the editor's layout."""
    items = [with_versions(item, versions or RecordVersions()) for item in items]
    if editor_sources is not None:
        return editor_chunks(module, items, editor_sources)
    if not items:
        return {}
    return {f"{PUBLISHED}/{module}.tpac": package_chunks(Package.of(stable_guid(module, NO_GUID, PUBLISHED), items))}
