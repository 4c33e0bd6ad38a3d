import re

import pytest

from racekit import Recipe
from racekit_common.errors import RacekitError
from racekit_common.settings import to_record


@pytest.mark.parametrize(
    ("table", "remedy"),
    [
        ({"output": {"runtime": "true"}}, '"auto" or true or false with no quotes'),
        ({"output": {"depends": "Foo"}}, 'depends = ["Foo"]'),
        ({"troops": {"id": "x"}}, "[[troops]]"),
        ({"armour": {"pieces": {"file": "x.glb"}}}, "[[armour.pieces]]"),
    ],
)
def test_the_remedy_shows_what_to_type(table, remedy):
    with pytest.raises(RacekitError, match=re.escape(remedy)):
        to_record({"id": "orc"} | table, Recipe, "race.toml")
