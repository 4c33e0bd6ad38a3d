import pytest
from hypothesis import given, strategies as st

from audit.fixes.editor import Editor, NewElement
from race_xml.files import read_xml

TEXT = """<?xml version="1.0" encoding="utf-8"?>
<!-- <set id="old"> é -->
<sets>
   <set id='a' note="x > y">
      <row/><![CDATA[ <row> ]]>
   </set>
   <stray
      id="s"/>
   <set id="b" />
</sets>"""
EDITED = """<?xml version="1.0" encoding="utf-8"?>
<!-- <set id="old"> é -->
<sets>
   <set id='it&#39;s' note="x > y">
      <row/><![CDATA[ <row> ]]>
      <row n="1" />
   </set>
   <set id="b">
      <row n="2" />
   </set>
   <set>
      <row n="&lt;&amp;&#34;" />
   </set>
</sets>"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "utf-8"), *(("\ufeff", e) for e in ("utf-8", "utf-16-le", "utf-16-be"))]
)
def test_edits_keep_the_encoding_line_ends_comments_and_indentation(mark, encoding, newline, tmp_path):
    def saved(text):
        return (mark + text.replace("\n", newline)).encode(encoding)

    (tmp_path / "a.xml").write_bytes(saved(TEXT))
    editor = Editor(tmp_path / "a.xml")
    assert editor.content() == saved(TEXT)
    first, second = editor.find("set")
    editor.set_attribute(first, "id", "it's")
    editor.append(first, [NewElement("row", {"n": "1"})])
    editor.append(second, [NewElement("row", {"n": "2"})])
    editor.remove(editor.find("stray", id="s")[0])
    editor.append(editor.root, [NewElement("set", {}, [NewElement("row", {"n": '<&"'})])])
    assert editor.content() == saved(EDITED)


def test_a_file_on_one_line(tmp_path):
    (tmp_path / "a.xml").write_text("<a><b></b> <c/><!--d--></a>")
    editor = Editor(tmp_path / "a.xml")
    editor.rename(editor.root[0], "file")
    editor.remove(editor.root[1])
    editor.append(editor.root, [NewElement("e", {})])
    assert editor.content() == b"<a><file></file> <!--d-->\n\t<e />\n</a>"


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"], include_characters="\t\n\r")))
def test_any_value_reads_back(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "value.xml"
    path.write_text("<a b=''/>")
    editor = Editor(path)
    editor.set_attribute(editor.root, "b", value)
    editor.append(editor.root, [NewElement("c", {"d": value})])
    path.write_bytes(editor.content())
    root = read_xml(path).root
    assert (root.get("b"), root[0].get("d")) == (value, value)
