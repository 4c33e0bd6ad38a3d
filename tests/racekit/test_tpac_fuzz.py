"""Cut and corrupted packages give errors that name the place, and never a traceback or a huge allocation."""

import re
import tracemalloc
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings, strategies as st

from racekit.api.tpac.edit import pack_module
from racekit.api.tpac.extract import extract_assets
from racekit.api.tpac.list import list_assets
from racekit.api.tpac.read import dump_assets, verify_packages
from racekit_common.errors import RacekitError
from tests.support.packages import race_items, write_module, write_package
from tpactool.items import Segment
from tpactool.package import read_package

MOST_MEMORY = 20e6
places = st.integers(0, 1 << 20)
junk = st.sampled_from([b"\xff" * 8, b"\xff\xff\xff\x7f", b"\0\0\0\x40", b"\0\0\xc0\x7f", b"\0" * 4]) | st.binary(
    min_size=1, max_size=4
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def spoiled(data, place, patch):
    place %= len(data)
    return (data[:place] + patch + data[place + len(patch) :])[: len(data)]


def errors_in(path, out):
    """Run every reader on it, and return the messages of the errors that verify finds."""
    for job in (list_assets, lambda p: dump_assets(p, full=True), lambda p: extract_assets(p, out, force=True)):
        with suppress(RacekitError):
            job(path)
    report = verify_packages(path)
    return [f.message for check in report.packages + report.caches for f in check.faults if f.severity == "error"]


@given(places)
def test_a_cut_package_names_the_offset_and_the_item(folder, place):
    path = write_package(folder / "cut.tpac", race_items())
    data = path.read_bytes()
    path.write_bytes(data[: place % len(data)])
    (message,) = errors_in(path, folder / "out")
    assert re.search(r"damaged at offset \d+", message)
    assert place % len(data) < 36 or re.search(r'item \d+ of|"troll_', message)


@given(st.integers(0, 7), places, junk)
def test_a_corrupted_container_is_survived(folder, number, place, patch):
    item = race_items()[number]
    path = write_package(folder / "container.tpac", [item])
    data = path.read_bytes()
    path.write_bytes(spoiled(data, place % 400, patch))
    if not errors_in(path, folder / "out"):
        with suppress(RacekitError):  # An unknown version is no error.
            found = read_package(path).items[0]
            assert found.metadata == item.metadata or not found.stored_checksum


@settings(max_examples=120)
@given(st.integers(0, 7), st.integers(0, 3), places, junk)
def test_a_corrupted_record_with_true_hashes_is_survived(folder, number, part, place, patch):
    item = race_items()[number]
    if part < len(item.segments):
        old = item.segments[part]
        item = item.with_segment(Segment.of(old.owner, old.kind, spoiled(old.read(), place, patch)))
    else:
        item = item.with_metadata(spoiled(item.metadata, place, patch))
    messages = errors_in(write_package(folder / "record.tpac", [item]), folder / "out")
    assert all(item.name in message for message in messages)


@given(st.integers(0, 4), places, junk, st.booleans())
def test_a_corrupted_cache_is_survived(folder, number, place, patch, cut):
    module = write_module(folder / "Troll", race_items(), editor_sources=[])
    cache = sorted(module.glob("RuntimeDataCache/*"))[number]
    data = cache.read_bytes()
    cache.write_bytes(data[: place % len(data)] if cut else spoiled(data, place % 165, patch))
    assert not (cut and verify_packages(module).ok)
    with suppress(RacekitError):
        pack_module(module, folder / "packed.tpac").path.unlink()


def test_no_size_field_causes_a_huge_allocation(folder):
    path = write_package(folder / "sizes.tpac", [replace(race_items()[1], name="m")])
    data = path.read_bytes()
    tracemalloc.start()
    try:
        for place in range(24, 220):
            path.write_bytes(spoiled(data, place, b"\x70"))
            verify_packages(path)
        assert tracemalloc.get_traced_memory()[1] < MOST_MEMORY
    finally:
        tracemalloc.stop()
