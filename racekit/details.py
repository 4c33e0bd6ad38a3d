"""The types from other packages that results and recipes hold, so that `racekit` can export them."""

from audit.report import Unchecked as Unchecked
from blobber.checks.clause import Clause as Clause
from physics.coverage import Coverage as Coverage
from physics.coverage import LeftOut as LeftOut
from race_xml.spec import Selection as Selection
from race_xml.troop_report import TroopReport as TroopReport
from retarget.measures import FootMeasures as FootMeasures
from retarget.measures import Measures as Measures
from tpactool.dumping import AssetDump as AssetDump
from tpactool.dumping import SegmentDump as SegmentDump
from tpactool.verifying import Fault as Fault
from tpactool.verifying import FileCheck as FileCheck
