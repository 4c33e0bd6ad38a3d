import pytest

from racekit_common.errors import RacekitError
from rig.humanoid.bone_map import find_humanoid
from tests.support.rig_generator import generated_rig, wrong_roles


@pytest.mark.parametrize("naming", ["kept", "numbered", "german", "french", "spanish", "russian", "chinese"])
def test_a_rig_with_names_is_right_and_raises_no_doubt(naming):
    start = 20 * len(naming) + ord(naming[0])
    for seed in range(start, start + 12):
        rig = generated_rig(seed, naming)
        humanoid = find_humanoid(rig.body)
        assert (wrong_roles(rig, humanoid), humanoid.doubts) == ([], {}), (seed, rig.traits)
        assert all(humanoid.owners[bone] is None for bone in rig.props), (seed, rig.traits)


@pytest.mark.parametrize("naming", ["stripped", "scrambled"])
def test_nine_rigs_in_ten_are_right_with_no_true_names(naming):
    right = 0
    for seed in range(40):
        rig = generated_rig(seed, naming)
        try:
            humanoid = find_humanoid(rig.body)
        except RacekitError:
            continue
        right += not wrong_roles(rig, humanoid)
        assert humanoid.doubts or not wrong_roles(rig, humanoid), (seed, rig.traits)
    assert right >= 36
