import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from racekit.recipe import BodyRecipe
from racekit_common import (
    NotCachedError,
    ResultCache,
    cached,
    cached_each,
    caching,
    read_file,
    trimming,
    watching_inputs,
)
from racekit_common.stored import content_key, from_bytes, to_bytes
from rig import Body, Material, Morph, Texture
from rig.human import HUMAN
from tpactool import Entry

PACKAGES = ("racekit_common", "rig", "tpactool", "racekit")
CALLS = []


@pytest.fixture
def cache(tmp_path):
    CALLS.clear()
    return ResultCache(tmp_path / "cache", "1", PACKAGES)


def doubled(value):
    CALLS.append(value)
    return value * 2


def contents(name):
    CALLS.append(name)
    return read_file(Path(name))


def shouted(name):
    return cached(contents, name).upper()


def each_doubled(values, plus):
    CALLS.append(list(values))
    return [value * 2 + plus for value in values]


def again(value):
    return from_bytes(to_bytes(value)[0], PACKAGES)


plain = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.binary() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(plain, plain)
def test_plain_values_come_back_and_differ_in_key(first, second):
    assert repr(again(first)) == repr(first)
    assert (content_key(first) == content_key(second)) == (repr(first) == repr(second))


def test_records_and_arrays_come_back_and_stay_shared():
    morph = Morph("smile", np.arange(12.0).reshape(3, 4).T[:, ::-1])
    others = (
        Material("m", colour_map=Texture("t", bytes(1000))),
        Entry(b"k", b"g", "name\udcff", Path("a/b"), 3),
        BodyRecipe("x.glb", bones={"head": "Kopf"}),
        frozenset("abc"),
        np.float32(1.5),
    )
    first, second, body, empty, *rest = again((morph, morph, Body(HUMAN, ()), np.zeros((0, 3), np.int16), *others))
    assert first is second
    assert np.array_equal(first.offsets, morph.offsets)
    assert first.offsets.flags.writeable
    assert body.skeleton.names == HUMAN.names
    assert (empty.shape, empty.dtype) == ((0, 3), np.int16)
    assert repr(tuple(rest)[:3]) == repr(others[:3])
    assert tuple(rest) == others


def test_a_key_sees_one_number_its_type_and_a_changed_file(tmp_path):
    array = np.zeros((500, 3))
    changed = array.copy()
    changed[499, 2] = 1e-300
    assert len(set(map(content_key, (array, changed, array.reshape(3, 500), array.view(np.int64))))) == 4
    before = content_key(tmp_path / "file")
    (tmp_path / "file").write_text("new")
    assert content_key(tmp_path / "file") != before


@pytest.mark.parametrize(
    "name",
    ["subprocess:Popen", "this:s", "rig.mesh:joined", "rig.mesh:replace", "racekit.__main__:main", "rig:Nothing"],
)
def test_stored_bytes_can_name_only_our_records(name):
    with pytest.raises(ValueError, match="not a stored value"):
        from_bytes(msgspec.msgpack.encode(["record", name, "x"]), PACKAGES)
    assert not {"this", "racekit.__main__"} & sys.modules.keys()


def test_an_array_of_objects_is_not_read():
    with pytest.raises(ValueError, match=r"(?i)object"):
        from_bytes(msgspec.msgpack.encode(["array", "|O", [1], bytes(8)]), PACKAGES)


def test_a_result_is_worked_out_once_for_each_version(cache):
    for version in "112":
        with caching(replace(cache, version=version)):
            assert [cached(doubled, value) for value in (1, 2, 1)] == [2, 4, 2]
    assert CALLS == [1, 2, 1, 2]
    assert cached(doubled, 1) == 2
    assert len(CALLS) == 5


def test_a_file_that_an_inner_result_read_counts_for_the_outer(cache, tmp_path):
    file = tmp_path / "file"
    file.write_bytes(b"one")
    with caching(cache):
        cached(contents, str(file))
        assert cached(shouted, str(file)) == b"ONE"
        with watching_inputs() as inputs:
            cached(shouted, str(file))
        file.write_bytes(b"other")
        assert cached(shouted, str(file)) == b"OTHER"
    assert list(inputs) == [str(file)]
    assert len(CALLS) == 2


def test_only_the_new_jobs_of_a_batch_are_done(cache):
    with caching(cache):
        assert cached_each(each_doubled, [1, 2], 0) == [2, 4]
        assert cached_each(each_doubled, [3, 2, 1], 0) == [6, 4, 2]
        assert cached_each(each_doubled, [3], 0) == [6]
        assert cached_each(each_doubled, [3], 1) == [7]
    assert CALLS == [[1, 2], [3], [3]]


def test_an_object_may_give_its_own_key(cache):
    @dataclass
    class Place:
        name: str
        report: object
        cache_key = property(lambda self: self.name)

    assert content_key(Place("a", print)) == content_key(Place("a", len)) != content_key(Place("b", len))
    with caching(cache), pytest.raises(TypeError):
        cached(lambda: 1)


@pytest.mark.parametrize("damage", [lambda d: d[:-1], lambda d: b"", lambda d: d.replace(b"abab", b"abba"), None])
def test_a_damaged_or_swapped_result_is_worked_out_again(cache, damage):
    with caching(cache):
        cached(doubled, "ab")
        [file] = cache.folder.iterdir()
        cached(doubled, "cd")
        [other] = set(cache.folder.iterdir()) - {file}
        file.write_bytes(damage(file.read_bytes()) if damage else other.read_bytes())
        assert cached(doubled, "ab") == cached(doubled, "ab") == "abab"
    assert CALLS == ["ab", "cd", "ab"]


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.folder.write_text("a file in its place")
    with caching(cache):
        assert cached(doubled, 4) == 8


@pytest.mark.parametrize("limits", [{"limit": 5000}, {"spare": 1000}])
def test_the_results_used_longest_ago_go_first(cache, limits):
    cache = replace(cache, **limits)
    with caching(cache), trimming(cache):
        for letter in "ab":
            cached(doubled, letter * 1000)
        for file in cache.folder.iterdir():
            os.utime(file, (0, 0))
        for letter in "ac":
            cached(doubled, letter * 1000)
    assert sum(file.stat().st_size for file in cache.folder.iterdir()) <= 5000
    with caching(replace(cache, mode="only")):
        assert cached(doubled, "a" * 1000)
        assert cached(doubled, "c" * 1000)
        with pytest.raises(NotCachedError):
            cached(doubled, "b" * 1000)
