"""The slots of game v1.3.4, for a build with no game. Swings are left out: they need Native's own records."""

import itertools
import re

from racekit.clips.slots import Slots

# Each word is one or more actions: {a,b} stands for a or b, and a star for the right or the left stance.
_WEAPONS = "{1h,1h_with_h_shld,1h_with_shield,2h,2h_axe,dagger,polearm,polearm_with_h_shld,torch,unarmed}*"
_RANGED = "{bow,crossbow,heavy_thrown,thrown}"
_SIDEWAYS = "{backward,right,right_back,left,left_back,left_to_right,right_to_left}"


def _with_weapons(start: str) -> str:
    return f"{start}_{_WEAPONS} {start}_{_RANGED}"


_KINDS = {
    "stand": _with_weapons("{walk,run}_idle") + " run_idle_polearm_with_shield*",
    "walk": _with_weapons("walk_forward"),
    "run": _with_weapons("run_forward") + " run_forward_polearm_with_shield*",
    "walk_sideways": _with_weapons(f"walk_{_SIDEWAYS}"),
    "run_sideways": _with_weapons(f"run_{_SIDEWAYS}") + f" run_{_SIDEWAYS}_polearm_with_shield*",
    "turn": _with_weapons("turn") + " turn_polearm_with_shield*",
    "fidget": """
        idle_unarmed_{1,2,3,4,5}* idle_{1h_with_shield,1h_without_shield,2h,spear}_{1,2,3,4,5,6}*
        idle_javelin_{with,without}_shield_{1,2,3}* idle_bow_{1,2,3,4} idle_crossbow_{1,2,3}
    """,
    "hit": """
        strike{,2,3}_{abdomen,chest,head}_{front,back,left,right}* strike{,2,3}_{left,right}_arm_{front,back}*
        strike{,2,3}_legs_{back,left,right}* strike{,2}_legs_front* strike3_legs_front
    """,
    "death": """
        death_fall_{front,back,left,right}{,_heavy}* death_by_fire_{front,back,left,right}*
        death_by_arrow_{back1,chest1,head1,head_back1,head_left,head_right,neck1,pelvis,pelvis_back}*
        death_by_arrow_legs_back1 arrow_death_arm_{left,right}_back_1* arrow_death_arm_{left,right}_front1
        fall_{,hard_}{abdomen_hold,chest,head,left,legs_hold,right}_front* fall_hard_legs_hold_{back,left,right}*
        fall_{body_back,left_front,right_front}*_alt
    """,
}


def default_slots() -> Slots:
    return Slots({action: kind for kind, words in _KINDS.items() for word in words.split() for action in _spelt(word)})


def _spelt(word: str) -> list[str]:
    pieces = re.split("[{}]", word.replace("*", "{,_left_stance}"))
    return ["act_" + "".join(choice) for choice in itertools.product(*(piece.split(",") for piece in pieces))]
