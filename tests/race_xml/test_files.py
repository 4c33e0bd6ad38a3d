import codecs
import pickle

import pytest

from race_xml.files import XmlError, find_path, read_xml

TEXT = '<?xml version="1.0" encoding="ISO-8859-1"?>\r\n<a>\r\n<b name="Grúm"/></a>'


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-32"),
        TEXT.replace("ISO-8859-1", "utf-16").encode(),
        TEXT.replace("\r\n", "\r").encode(),
    ],
)
def test_the_byte_order_mark_decides_and_the_declaration_does_not(tmp_path, content):
    (tmp_path / "a.xml").write_bytes(content)
    file = read_xml(tmp_path / "a.xml")
    assert (file.root[0].get("name"), file.origin(file.root[0]).line) == ("Grúm", 3)


@pytest.mark.parametrize(
    ("content", "words", "line"),
    [
        (b"", "empty", 1),
        (b"<a>\n<b>\n</a>", "not well-formed", 3),
        (TEXT.encode("cp1252"), "Save it as UTF-8", 3),
        ("<a/>".encode("utf-16-le"), "Save it as UTF-8", 1),
        (b'<!DOCTYPE a [<!ENTITY e "text">]><a>&e;</a>', "entities", 1),
        (b'<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>', "entities", 1),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, content, words, line):
    (tmp_path / "a.xml").write_bytes(content)
    with pytest.raises(XmlError, match=words) as caught:
        read_xml(tmp_path / "a.xml")
    assert pickle.loads(pickle.dumps(caught.value)).problem.origin.line == line


def test_lines_are_those_of_a_tags_start_and_of_each_attribute(tmp_path):
    filler = "\n" * 70_000
    (tmp_path / "a.xml").write_text(f'<a><!-- <x/> --><![CDATA[<y>]]>{filler}<b\nnote=\'c="1" >\'\n c = "2"\n/></a>')
    file = read_xml(tmp_path / "a.xml")
    element = file.root.find("b")
    assert [file.origin(element, name).line for name in (None, "c", "absent")] == [70_001, 70_003, 70_001]


def test_paths_are_found_in_any_case_and_with_either_slash(tmp_path):
    (tmp_path / "Races").mkdir()
    (tmp_path / "Races" / "Monsters.XML").touch()
    assert find_path(tmp_path, ".\\races/../RACES\\monsters.xml") == tmp_path / "Races" / "Monsters.XML"
    assert find_path(tmp_path, "races/skins.xml") is None
