"""The page's clips: all that the race can play by name, and the keys of as many as there is room for."""

from collections.abc import Iterator, Mapping

from racekit.preview.motions import Played, made_up_poses, read_played, telling_clips
from racekit.preview.packing import Blobs, Json
from racekit.preview.people import People
from racekit.preview.wishes import Wishes, matches
from racekit_common import RacekitError, counted, listed
from rig import Clip
from tpactool import Entry, kinds

CLIP_ROOM = 6_000_000  # Bytes of the page, after which only what was asked for is added.


class ClipList:
    def __init__(self, people: People, wishes: Wishes, blobs: Blobs, findings: Mapping[str, list[int]]) -> None:
        self.people, self.wishes, self.blobs, self._findings = people, wishes, blobs, findings
        self.clips: list[Clip] = []  # the real ones that the page holds, the most telling first
        self.left_out: list[str] = []
        self.actions: dict[str, list[str]] = {}  # of each clip
        for action, clip in people.bindings.items():
            self.actions.setdefault(clip, []).append(action)

    def _clip_entries(self) -> dict[Entry, str]:
        """Every clip that the race can play, with its group. Those that come first get the room."""
        people, index = self.people, self.people.delivery.index
        own = [one for one in people.delivery.own_index.of_kind(kinds.CLIP) if people.owns(one.name)]
        own.sort(key=lambda one: one.name)
        wished = [one for one in index.of_kind(kinds.CLIP) if self._is_wished(one)] if self.wishes.clips else []
        # Clips that are named alike are mostly one motion, so one of each family comes before the second of any.
        families: dict[tuple[str, ...], int] = {}
        ranks = {}
        for one in own:
            family = tuple(one.name.removeprefix(people.race).split("_")[:3])
            ranks[one] = families[family] = families.get(family, 0) + 1
        entries = dict.fromkeys(telling_clips(people).values(), "Main motions")
        others = [(one, "Asked for") for one in wished]
        others += [
            (one, "The module's clips") for one in sorted(own, key=lambda e: (e.name not in self._findings, ranks[e]))
        ]
        others += [(bound, "The game's clips") for name in self.actions if (bound := index.find(kinds.CLIP, name))]
        for one, group in others:
            entries.setdefault(one, group)
        return entries

    def _is_wished(self, clip: Entry) -> bool:
        return matches(self.wishes.clips, clip.name, *self.actions.get(clip.name, ()))

    def describe(self) -> list[Json]:
        room, rows, absent, faulty = self.blobs.size + CLIP_ROOM, [], [], []
        entries = self._clip_entries()
        for entry, group in entries.items():
            actions = self.actions.get(entry.name, [])
            row: Json = {"name": entry.name, "group": group, "actions": " ".join(actions)}
            row["findings"] = self._findings.get(entry.name, [])
            is_needed = group == "Main motions" or self._is_wished(entry)
            if is_needed or (group != "The game's clips" and self.blobs.size < room):
                try:
                    played = read_played(self.people, entry)
                    row |= self._keys(played) | {"about": f"Played by {listed(actions)}." if actions else ""}
                    self.clips.append(played.clip)
                except RacekitError as error:
                    row["about"] = error.cause
                    faulty.append(entry.name)
            else:
                row["about"] = f"There was no room for it. Add it with: racekit preview --clip {entry.name}"
                absent.append(entry.name)
            rows.append(row)
        if absent:
            self.left_out.append(
                f"There was no room for {len(absent):,} of the {len(entries):,} clips: {listed(absent)}. "
                "Add one with `racekit preview --clip NAME`."
            )
        if faulty:
            self.left_out.append(f"racekit can't read {counted(len(faulty), 'clip')}: {listed(faulty)}.")
        groups = list(dict.fromkeys(entries.values()))
        rows.sort(key=lambda row: (groups.index(row["group"]), row["group"] != "Main motions" and row["name"]))
        return [*rows, *self._made_up()]

    def _made_up(self) -> Iterator[Json]:
        about = "racekit made this pose up. It is no clip of the game's."
        for name, pose in made_up_poses(self.people).items():
            rotations, origins = pose.local(self.people.skeleton.parents)
            keys = self._keys(Played(Clip(name, rotations[None], origins[None])))
            yield {"name": name.capitalize(), "group": "Made-up poses", "about": about, "findings": [], **keys}

    def _keys(self, played: Played) -> Json:
        clip = played.clip
        return {"blob": self.blobs.add_clip(clip), "frames": len(clip), "fps": clip.fps, "hands": played.hands}
