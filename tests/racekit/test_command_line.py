import subprocess
import sys

import pytest

from race_xml import files
from race_xml.files import XmlError, read_xml


def test_help_loads_none_of_the_slow_libraries():
    script = "import sys; from racekit.cli import main; main(['-h'], standalone_mode=False); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "uninstall" in output and not {"numpy", "lxml", "scipy", "rich", "PIL"} & set(output.split())


@pytest.mark.parametrize(
    ("fault", "said"), [(MemoryError(), "out of memory"), (PermissionError(13, "Denied"), "Close")]
)
def test_the_systems_refusals_are_one_message(run, monkeypatch, fault, said):
    def refuse(*arguments, **keywords):
        raise fault

    monkeypatch.setattr("racekit.reframe_rig", refuse)
    result = run("reframe", "rig.fbx")
    assert result.exit_code == 2 and said in result.stderr


def test_xml_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "skins.xml").open("wb") as file:
        file.truncate(files.MOST_XML_BYTES + 1)
    with pytest.raises(XmlError, match="over 50 MB"):
        read_xml(tmp_path / "skins.xml")


def test_a_misspelt_command_gets_a_suggestion(run):
    result = run("biuld")
    assert result.exit_code == 2 and 'Did you mean "build"?' in result.stderr
