from .bind import Binder as Binder
from .human_set import HumanSet as HumanSet, KeptClip as KeptClip, convert_human_set as convert_human_set
from .items import AssetNames as AssetNames, Packer as Packer
from .records import ROPE_SUFFIX as ROPE_SUFFIX, Cutter as Cutter
from .roles import (
    astray_notes as astray_notes,
    bind_action as bind_action,
    bind_roles as bind_roles,
    choose_roles as choose_roles,
    guess_roles as guess_roles,
)
