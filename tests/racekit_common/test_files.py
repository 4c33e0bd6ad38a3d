import pytest

from racekit_common.errors import RacekitError
from racekit_common.files import matching_files, read_file, require_replaceable, write_file


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def chunks():
        yield b"half"
        raise OSError(28, "No space left on device")

    write_file(tmp_path / "a", b"old")
    with pytest.raises(RacekitError, match="Free some disk space"):
        write_file(tmp_path / "a", chunks())
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a", b"old")]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(RacekitError, match=r"absent\.glb"):
        read_file(tmp_path / "absent.glb")


def test_an_input_is_known_by_any_spelling_of_its_path(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a").touch()
    require_replaceable(tmp_path / "a", True, inputs=[tmp_path / "a"])
    with pytest.raises(RacekitError, match="is an input"):
        require_replaceable(tmp_path / "sub" / ".." / "a", False, lambda _: True, [tmp_path / "a"])


def test_running_out_of_memory_is_one_message_and_leaves_no_file(tmp_path):
    def chunks():
        yield b"half"
        raise MemoryError

    with pytest.raises(RacekitError, match="out of memory"):
        write_file(tmp_path / "out", chunks())
    assert not list(tmp_path.iterdir())


def test_a_pattern_takes_any_case_of_a_file_type_and_a_bracket_as_a_letter(tmp_path):
    for name in (
        "set [1]/A.FBX",
        "set [1]/b.fbx",
        "set [1]/._b.fbx",
        "set [1]/c.txt",
        "set [1]/old/d.fbx",
        "set 1/e.fbx",
    ):
        write_file(tmp_path / name, b"")

    def names(pattern, **options):
        return [file.name for file in matching_files(tmp_path / pattern, (".fbx",), **options)]

    assert names("set [1]/*.fbx") == names("set [1]", deep=False) == ["A.FBX", "b.fbx"]
    assert names("set [1]") == ["A.FBX", "b.fbx", "d.fbx"]
    assert names("none/*") == []
