from .assembly import Assembly as Assembly, assemble as assemble
from .checks import check_creature as check_creature
from .contract import Clause as Clause
from .creature import Box as Box
from .files import (
    KNOBS_NAME as KNOBS_NAME,
    MANIFEST_NAME as MANIFEST_NAME,
    creature_files as creature_files,
    generated as generated,
    is_manifest as is_manifest,
    load_body as load_body,
    load_creature as load_creature,
    locate_body as locate_body,
)
from .generator import generate as generate
from .kin import as_sculpted as as_sculpted
from .knob_files import (
    PRESETS as PRESETS,
    knobs_from as knobs_from,
    knobs_text as knobs_text,
    preset_knobs as preset_knobs,
    read_knobs as read_knobs,
)
from .manifest import is_as_written as is_as_written
from .slots import SlotMeasurer as SlotMeasurer
