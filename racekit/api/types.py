"""The types from other packages that results and recipes hold, so that `racekit` can export them."""

from armour.report import PieceReport as PieceReport
from audit.report import AuditReport as AuditReport, Finding as Finding, Unchecked as Unchecked
from audit.rule import Rule as Rule
from blobber.checks.clause import Clause as Clause
from morphs.model_keys.reports import (
    Channel as Channel,
    ChannelCheck as ChannelCheck,
    ChannelFault as ChannelFault,
    ChannelsAdded as ChannelsAdded,
    CountedMesh as CountedMesh,
    KeyedMesh as KeyedMesh,
)
from physics.coverage import Coverage as Coverage, LeftOut as LeftOut
from race_xml.spec import Selection as Selection
from race_xml.troop_report import TroopReport as TroopReport
from reframe.report import MappedBone as MappedBone
from retarget.measures import FootMeasures as FootMeasures, Measures as Measures
from tpactool.dump import AssetDump as AssetDump, SegmentDump as SegmentDump
from tpactool.save import Saved as Saved
from tpactool.verify import Fault as Fault, FileCheck as FileCheck
