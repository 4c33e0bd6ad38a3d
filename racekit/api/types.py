"""The types from other packages that results and recipes hold, so that `racekit` can export them."""

from armour import PieceReport as PieceReport
from audit import (
    AuditReport as AuditReport,
    Finding as Finding,
    LogFinding as LogFinding,
    LogReport as LogReport,
    Rule as Rule,
    Unchecked as Unchecked,
)
from blobber import Clause as Clause
from morphs.model_keys import (
    Channel as Channel,
    ChannelCheck as ChannelCheck,
    ChannelFault as ChannelFault,
    ChannelsAdded as ChannelsAdded,
    CountedMesh as CountedMesh,
    KeyedMesh as KeyedMesh,
)
from physics import Coverage as Coverage, LeftOut as LeftOut
from race_xml import Clan as Clan, Hero as Hero, Selection as Selection, TroopReport as TroopReport
from reframe import MappedBone as MappedBone, MeshReport as MeshReport
from retarget import ClipReport as ClipReport, FootMeasures as FootMeasures, Measures as Measures
from rig.formats import TextureSource as TextureSource
from tpactool import (
    AssetDump as AssetDump,
    Fault as Fault,
    FileCheck as FileCheck,
    Saved as Saved,
    SegmentDump as SegmentDump,
)
