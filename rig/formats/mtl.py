"""The materials of an OBJ, which lie in MTL files beside it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from racekit_common import note_input
from rig import Material, Texture
from rig.formats.attributes import fraction
from rig.formats.folders import ModelFolders, stored_path
from rig.formats.images import COLOUR, FoundImage, ImageFinder
from rig.formats.limits import read_limited
from rig.formats.looks import NORMAL, Look, Placing

_NUMBER = r"[-+]?[\d.]+(?:e[-+]?\d+)?"
_OPTION = re.compile(rf"-(\w+)((?:\s+(?:{_NUMBER}|on|off|[rgbmlz])(?=\s))+)\s+")
_NORMAL_KEYS = ("norm", "map_kn", "map_bump", "bump")


class MaterialLibrary:
    def __init__(self, model: Path, names: Sequence[str], finder: ImageFinder) -> None:
        self.notes: list[str] = []
        self._finder = finder
        self._materials: dict[str, dict[str, str]] = {}
        self._looks: dict[str, Look] = {}
        for name in dict.fromkeys(names):
            # A line may name one file with spaces in its name, or several. A renamed model keeps the old name.
            files = _beside(model, [name]) or _beside(model, name.split()) or _beside(model, [f"{model.stem}.mtl"])
            for file in files:
                self._read(read_limited(file).decode("utf-8-sig", errors="replace"))
            if not files:
                self.notes.append(
                    f'The materials "{stored_path(name).name}" were not found. Put that file beside the model.'
                )

    def _read(self, text: str) -> None:
        values: dict[str, str] = {}
        for key, rest in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(.*\S)", text):
            if key == "newmtl":
                values = self._materials[rest] = {}
            else:
                values[key.lower()] = rest

    def look(self, name: str, is_painted: bool) -> Look:
        if name not in self._looks:
            self._looks[name] = self._look(name or "material", self._materials.get(name, {}), is_painted)
        return self._looks[name]

    def _look(self, name: str, values: Mapping[str, str], is_painted: bool) -> Look:
        keys = {COLOUR: "map_kd", NORMAL: next((key for key in _NORMAL_KEYS if _is_normal_map(key, values)), "")}
        maps = {use: self._map(values[key]) for use, key in keys.items() if key in values}
        others = [key for key in values if key.startswith(("map_", "bump", "disp")) and key != "map_d"]
        self._finder.unused(name, [key for key in others if key not in keys.values()])

        def numbers(key: str, *default: float) -> list[float]:
            return [float(word) for word in re.findall(_NUMBER, values.get(key, "").replace(",", "."))] or [*default]

        def make(textures: Mapping[str, Texture]) -> Material:
            # Programs write a grey or a black Kd beside a map, and do not multiply by it.
            tint = [1.0] if COLOUR in textures or is_painted else numbers("kd", 0.8)
            red, green, blue = map(fraction, (tint * 3)[:3])
            shine = fraction(numbers("ns", 40)[0] / 1000)
            return Material(
                name,
                (red, green, blue, 1.0),
                metallic=fraction(numbers("pm", 0)[0]),
                roughness=fraction(numbers("pr", 1 - shine**0.5)[0]),
                colour_map=textures.get(COLOUR),
                normal_map=textures.get(NORMAL),
                alpha="mask" if "map_d" in values and COLOUR in textures else "opaque",
            )

        return Look(name, maps, make, self._finder)

    def _map(self, line: str) -> tuple[FoundImage, Placing]:
        options = {}
        while found := _OPTION.match(line):
            options[found[1]], line = found[2].split(), line[found.end() :]
        wide, tall = map(float, [*options.get("s", []), "1", "1"][:2])
        across, up = map(float, [*options.get("o", []), "0", "0"][:2])
        return self._finder.find(line.strip('"')), Placing(matrix=(wide, 0, 0, tall, across, 1 - tall - up))


def _is_normal_map(key: str, values: Mapping[str, str]) -> bool:
    """Blender writes normal maps as bump maps, with a strength. Others' bump maps may be heights."""
    return key in values and ("bump" not in key or bool(re.search(r"(?i)-bm \d\.\d{6}|norm|nrm|_n\.", values[key])))


def _beside(model: Path, names: Sequence[str]) -> list[Path]:
    """Those of the files that lie in the model's folders, whatever the case of their names."""
    folders, found = ModelFolders(model), []
    for stored in (stored_path(name.strip('"')) for name in names):
        namesakes = [Path(one) for one in folders.entries(folders.home) if one.name.lower() == stored.name.lower()]
        places = [place for place in (folders.place_of(stored), *namesakes) if place and folders.allows(place)]
        for place in places:
            note_input(place)
        found += [place for place in places if place.is_file()][:1]
    return found
