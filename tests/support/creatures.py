"""Generated bodies, at the quick draft's detail, built once for all the tests."""

from functools import cache

from blobber.generator import generate
from blobber.knob_files import knobs_from, preset_knobs

DRAFT = 0.3


@cache
def draft(preset):
    return generate(knobs_from({"preset": preset, "detail": DRAFT}, preset))


@cache
def unclothed(preset):
    """In a loincloth, and standing plainly. The human is the plain, bald man who stands in for the game's."""
    table = {"head": {"hair": 0}} if preset == "human" else {"preset": preset, "loincloth": True}
    table |= {"stance": 0, "arm_drop": 0, "hunch": max(preset_knobs(preset).hunch, 0)}
    return generate(knobs_from({**table, "detail": DRAFT}, preset))


def write_draft_knobs(folder, preset):
    path = folder / "body.toml"
    path.write_text(f'preset = "{preset}"\ndetail = {DRAFT}\n', encoding="utf-8")
    return path
