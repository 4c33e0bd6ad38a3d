import errno
import os
import stat
import threading
from pathlib import Path

import pytest

from racekit_common import backups, replacement
from racekit_common.backups import backup_notes, backups_folder, keep_backups
from racekit_common.errors import RacekitError
from racekit_common.files import draft_of, require_replaceable, write_file
from racekit_common.locks import locked
from racekit_common.replacement import replace_file, replace_files
from tests.support.system import link


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.setenv("RACEKIT_BACKUPS", str(tmp_path / "kept"))
    for name in ("SubModule.xml", "ModuleData/a.xml", "ModuleData/b.xml"):
        write_file(tmp_path / "Orc" / name, b"old " + name.encode())
    return tmp_path / "Orc"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_replaced_version_is_kept_outside_the_module(module):
    path, names = module / "ModuleData/a.xml", set(files(module))
    kept = [replace_file(path, content) for content in (b"second", b"third")]
    assert [backup.read_bytes() for backup in kept] == [b"old ModuleData/a.xml", b"second"]
    assert kept[0].relative_to(backups_folder()).parts[1:] == ("Orc", "ModuleData", "a.xml")
    assert set(files(module)) == names
    assert str(kept[0]) in backup_notes([None, kept[0]])[0]


def test_a_new_or_unchanged_file_has_no_backup_and_is_not_touched(module):
    assert replace_file(module / "new", b"1") is None
    os.utime(module / "new", (5000, 5000))
    assert replace_file(module / "new", iter([b"1"])) is None
    assert (module / "new").stat().st_mtime == 5000
    assert not backups_folder().exists()


@pytest.mark.parametrize("write", [replace_file, write_file])
def test_a_read_only_file_stays(module, write):
    path, before = module / "SubModule.xml", files(module)
    path.chmod(stat.S_IREAD)
    with pytest.raises(RacekitError, match="read-only"):
        write(path, b"new")
    assert files(module) == before


def test_when_one_file_cannot_be_swapped_the_others_are_put_back(module, monkeypatch):
    before, move = files(module), replacement.move

    def refuse_b(source, target):
        if target.name == "b.xml":
            raise PermissionError(errno.EACCES, "Access is denied", str(target))
        move(source, target)

    monkeypatch.setattr(replacement, "move", refuse_b)
    with pytest.raises(RacekitError, match=r"b\.xml"):
        replace_files({module / f"ModuleData/{name}.xml": b"new" for name in "acb"})
    assert files(module) == before


def test_a_full_disk_leaves_no_half_backup_and_changes_nothing(module, monkeypatch):
    def half(path, content, durable=False):
        path.write_bytes(b"ol")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = files(module)
    monkeypatch.setattr(backups, "write_new", half)
    with pytest.raises(RacekitError, match="No backup could be made"):
        replace_file(module / "SubModule.xml", b"new")
    assert files(module) == before
    assert not list(backups_folder().iterdir())


def test_backups_are_refused_inside_a_module(module, monkeypatch):
    monkeypatch.setenv("RACEKIT_BACKUPS", str(module / "kept"))
    with pytest.raises(RacekitError, match="inside the module"):
        replace_file(module / "SubModule.xml", b"new")


def test_namesakes_keep_their_own_backups(module, tmp_path):
    paths = [tmp_path / "a/x/f", tmp_path / "b/x/f"]
    for path in paths:
        write_file(path, bytes(path))
    assert [copy.read_bytes() for copy in keep_backups(paths).values()] == list(map(bytes, paths))


def test_a_link_stays_a_link_and_a_dangling_one_is_never_written_through(module, tmp_path):
    path = module / "SubModule.xml"
    link(tmp_path / "alias", path)
    link(draft_of(path), tmp_path / "outside")
    link(module / "dangling", tmp_path / "outside")
    replace_file(tmp_path / "alias", b"new")
    with pytest.raises(RacekitError, match="is a link"):
        replace_file(module / "dangling", b"new")
    assert (tmp_path / "alias").is_symlink()
    assert path.read_bytes() == b"new"
    assert not (tmp_path / "outside").exists()


def test_a_path_through_a_folder_that_is_not_there_is_still_the_file(module):
    with pytest.raises(RacekitError, match="is an input"):
        require_replaceable(module / "none/../SubModule.xml", False, inputs=[module / "SubModule.xml"])


def test_a_module_and_its_files_share_a_lock_under_any_spelling(module):
    path = module / "ModuleData/a.xml"
    path.write_bytes(b"")

    def append(held: Path):
        for _ in range(10):
            with locked(held):
                replace_file(path, path.read_bytes() + b"x")

    threads = [threading.Thread(target=append, args=[held]) for held in (module, module / "no/../ModuleData/a.xml")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert path.read_bytes() == b"x" * 20
