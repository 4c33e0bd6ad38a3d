"""Generated bodies, at the quick draft's detail, built once for all the tests."""

from functools import cache

from blobber.generator import generate
from blobber.knob_files import knobs_from

DRAFT = 0.3


@cache
def draft(preset):
    return generate(knobs_from({"preset": preset, "detail": DRAFT}, preset))


def write_draft_knobs(folder, preset):
    path = folder / "body.toml"
    path.write_text(f'preset = "{preset}"\ndetail = {DRAFT}\n', encoding="utf-8")
    return path
