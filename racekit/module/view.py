"""Files from here and there as one module's folder, so that the audit reads just what the game or the zip will get."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from audit import Finding
from racekit.module.listing import game_files, is_clutter, may_load


@contextmanager
def as_folder(files: Mapping[str, Path], likely: Path) -> Iterator[Path]:
    """The folder `likely` if it has just these files, as it mostly does. Else a temporary one of its name."""
    there = game_files(likely, with_clutter=True)
    if files == {n: path for n, path in there.items() if n in files or not is_clutter(n) or may_load(n)}:
        yield likely
        return
    with tempfile.TemporaryDirectory(prefix="racekit-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary, likely.name)
        for name, file in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / name)
        yield folder


def relocated(finding: Finding, view: Path, files: Mapping[str, Path]) -> Finding:
    """The finding, pointing at the file that the user can open."""
    return replace(finding, path=files.get(finding.file, finding.path)) if view.name == finding.module else finding
