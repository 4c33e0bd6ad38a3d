"""Input past a limit of docs/limits.md is refused with a message that names the limit."""

import os
import struct

import pytest

from armour import pieces
from race_xml import files
from racekit_common.errors import RacekitError
from retarget import solve
from rig.body import Body
from rig.formats.files import write_model
from rig.human import HUMAN
from tests.support.garments import helmet, worn
from tests.support.packages import race_items, wiggle, write_package
from tests.support.races import write_race
from tests.support.rigs import make_rig
from tpactool.package import read_table


@pytest.mark.parametrize(("count", "size"), [(200_001, 20_000_000), (1, 50_000_001)])
def test_a_packages_table(tmp_path, count, size):
    path = write_package(tmp_path / "a.tpac", race_items())
    path.write_bytes(path.read_bytes()[:24] + struct.pack("<IQ", count, size))
    os.truncate(path, 36 + size)
    with pytest.raises(RacekitError, match="200,000 items in 50 MB"):
        read_table(path)


def test_the_elements_of_an_xml_file(tmp_path):
    (tmp_path / "a.xml").write_bytes(b"<Items>" + b"<a/>" * 2_500_001 + b"</Items>")
    with pytest.raises(RacekitError, match="2,000,000 elements"):
        files.read_xml(tmp_path / "a.xml")


def test_a_retargeted_clip(run, tmp_path, monkeypatch):
    monkeypatch.setattr(solve, "_MOST_POSES", 11 * (len(HUMAN) + len(make_rig().skeleton)))
    write_model(tmp_path / "clip.glb", Body(HUMAN, ()), [wiggle(12)])
    write_model(tmp_path / "rig.glb", make_rig())
    result = run("retarget", tmp_path / "clip.glb", "--to", tmp_path / "rig.glb", "-o", tmp_path / "out")
    assert (result.exit_code, "the limit is 11" in result.output) == (2, True)


def test_a_refitted_piece(run, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "_MOST_VERTICES", 10)
    write_model(tmp_path / "cap.glb", worn(helmet()))
    result = run("refit", tmp_path / "cap.glb", "--to", write_race(tmp_path, "folk"))
    assert (result.exit_code, "the limit is 10" in result.output) == (2, True)
