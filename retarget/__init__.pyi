from .captures import clip_rig as clip_rig
from .contacts import Footwork as Footwork, find_contacts as find_contacts, stride as stride
from .edits import after_rest as after_rest, homed as homed, with_duration as with_duration
from .measures import (
    FootMeasures as FootMeasures,
    Measures as Measures,
    crouch_error as crouch_error,
    measure_all as measure_all,
)
from .mirror import mirrored as mirrored
from .plan import driven_bones as driven_bones
from .report import ClipReport as ClipReport
from .rest_pose import game_rig as game_rig, model_rig as model_rig
from .rigs import RetargetRig as RetargetRig
from .solve import SourceClip as SourceClip, is_same_rig as is_same_rig, retarget_all as retarget_all
from .sway import Sway as Sway
