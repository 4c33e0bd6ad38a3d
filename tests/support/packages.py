"""Packages for tests: the real human masters, and small items built in memory."""

from functools import cache

from rig.files import write_file
from rig.human import HUMAN
from tests.support.real_data import SORCERERS
from tpactool import kinds
from tpactool.animations import read_master
from tpactool.formats.master import MasterRecord
from tpactool.guids import stable_guid
from tpactool.package import Package, package_chunks, read_package


@cache
def _human_masters():
    masters = [item for item in read_package(SORCERERS).items if item.kind == kinds.MASTER]
    return [read_master(item, HUMAN) for item in masters if MasterRecord.of(item).skeleton == kinds.HUMAN_SKELETON]


def human_masters():
    """Four clips that the Kit imported for `human_skeleton`. Frame 0 of each is near the rest pose."""
    return list(_human_masters())


def write_package(path, items):
    """Write the items as one package, and return its path."""
    write_file(path, package_chunks(Package.of(stable_guid("tests", bytes(16), path.name), items)))
    return path
