from dataclasses import replace

import racekit
from audit.report import Finding
from racekit.cli._builds import print_build
from tests.support.races import write_race


def test_a_build_prints_each_finding_and_not_just_their_count(game, tmp_path, capsys):
    result = racekit.build_race(write_race(tmp_path, "elf"), game=game)
    note = Finding("skin-missing", "note", "elf", "Race elf has no skin.", "Add it.", "skins.xml", 1, "elf", tmp_path)
    print_build(replace(result, audit=replace(result.audit, findings=(note,))))
    assert "Race elf has no skin." in capsys.readouterr().out


def test_a_note_names_its_races_only_in_a_shared_module(game, tmp_path):
    result = replace(racekit.build_race(write_race(tmp_path, "elf"), game=game), notes=())
    elf = replace(result.races[0], notes=("It has no clips.", "It is tall."))
    gnome = replace(elf, id="gnome", notes=("It has no clips.",))
    assert replace(result, races=(elf,)).all_notes == elf.notes
    assert replace(result, races=(elf, gnome)).all_notes == ("elf, gnome: It has no clips.", "elf: It is tall.")
