"""Find items by name, type or GUID across packages, from their tables of contents alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

from racekit_common import RacekitError
from tpactool.cache import CacheEntry, cache_of, with_cached
from tpactool.folders import files_under, loaded_tree
from tpactool.guids import Guid
from tpactool.items import Item
from tpactool.package import Entry, item_reader, read_item, read_package_guid, read_table


class AssetIndex:
    """Clashes end as in the game: a GUID that is taken drops the later item, and a name that is taken moves to it."""

    def __init__(self, entries: Iterable[Entry], faults: Mapping[Path, RacekitError] | None = None) -> None:
        self.entries = list(entries)  # in load order, those that lose a clash too
        self.faults = dict(faults or {})  # the packages that could not be read
        self._caches: dict[Path, tuple[CacheEntry, ...]] = {}
        self._read: Callable[[Entry], Item] = read_item

    @classmethod
    def of_packages(cls, paths: Iterable[Path]) -> Self:
        entries: list[Entry] = []
        faults = {}
        for path in paths:
            try:
                entries += read_table(path)
            except RacekitError as error:
                faults[path] = error
        return cls(entries, faults)

    @classmethod
    def of_modules(cls, modules: Iterable[Path]) -> Self:
        """What the game loads from these module folders, given in load order."""
        trees = filter(None, map(loaded_tree, modules))
        return cls.of_packages(path for folder in trees for path in files_under(folder, ".tpac"))

    @cached_property
    def _by_guid(self) -> dict[Guid, Entry]:
        return {entry.guid: entry for entry in reversed(self.entries)}

    @cached_property
    def _by_name(self) -> dict[tuple[Guid, str], Entry]:
        first = self._by_guid
        return {(entry.kind, entry.name): entry for entry in self.entries if first[entry.guid] is entry}

    def by_guid(self, guid: Guid) -> Entry | None:
        return self._by_guid.get(guid)

    def find(self, kind: Guid, name: str) -> Entry | None:
        return self._by_name.get((kind, name))

    def of_kind(self, kind: Guid) -> list[Entry]:
        """The items of one type that the game would find by name."""
        return [entry for entry in self._by_name.values() if entry.kind == kind]

    @contextmanager
    def kept_open(self) -> Iterator[Self]:
        """The same index, for loading many items: its packages stay open to the end of the block."""
        _ = self._by_name  # so that every copy shares it
        same = copy(self)
        with item_reader() as same._read:
            yield same

    def load(self, entry: Entry) -> Item:
        """The item, with any data that lives in its package's cache among its segments."""
        if entry.path not in self._caches:
            self._caches[entry.path] = cache_of(entry.path, read_package_guid(entry.path))
        return with_cached(self._read(entry), self._caches[entry.path])

    def load_guid(self, kind: Guid, guid: Guid) -> Item | None:
        """The item that a record refers to, if it is here and of the type expected."""
        entry = self.by_guid(guid)
        return self.load(entry) if entry and entry.kind == kind else None
