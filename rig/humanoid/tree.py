"""A rig's bones as a body joins them, which is not always as the file parents them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig import Skeleton
from rig.arrays import TINY, Floats, dot, length, unit
from rig.humanoid.skin import BoneSkin

_STRAY_SHARE = 1e-5  # less of the skin than this is a slip of the brush
_BARE_BRANCH = 0.3  # how much a branch's length counts when it moves no skin
_COUNT_POWER = 0.25  # a power: a hand's many bones outweigh a longer sleeve or strap
_HOST_GAP = 0.5  # of a host's length, from its end to a bone that it takes
_LONG_BONE = 0.3  # of the longest link; a shorter last bone is a digit
_HUB, _PIECE = 0.9, 0.3  # of the rig: a hub holds nearly all, and a loose piece little
_FAR_PARENT, _END_REACH, _LIMB_REACH = 1.4, 1.5, 2.5  # in host lengths: to a bone's own parent, and its reach
_LIKE_LENGTH = 2  # a limb's two segments are within this factor


@dataclass(frozen=True, eq=False)
class Tree:
    """Unlike a skeleton's, its parents may come after their children."""

    joints: Floats  # (bones, 3)
    parents: tuple[int, ...]
    skin: BoneSkin

    @cached_property
    def points(self) -> list[list[float]]:
        """The joints as lists, for `math.dist`."""
        return list(self.joints.tolist())

    @cached_property
    def children(self) -> list[list[int]]:
        """One list more than there are bones: the last, at -1, holds the roots."""
        found: list[list[int]] = [[] for _ in range(len(self.parents) + 1)]
        for bone, parent in enumerate(self.parents):
            found[parent].append(bone)
        return found

    @cached_property
    def order(self) -> list[int]:
        """Every bone, parents first."""
        return self.subtree(-1)[1:]

    def subtree(self, bone: int) -> list[int]:
        found = [bone]
        for member in found:
            found.extend(self.children[member])
        return found

    def lineage(self, bone: int) -> list[int]:
        """From its root down to this bone."""
        chain = []
        while bone >= 0:
            chain.append(bone)
            bone = self.parents[bone]
        return chain[::-1]

    def totals(self, values: Iterable[float]) -> list[float]:
        """The sum over each bone's subtree, and last the sum over all."""
        sums = [*values, 0.0]
        for bone in reversed(self.order):
            sums[self.parents[bone]] += sums[bone]
        return sums

    @cached_property
    def skinned(self) -> list[bool]:
        return list((self.skin.shares > _STRAY_SHARE).tolist())

    @cached_property
    def has_skin(self) -> bool:
        return any(self.skinned)

    @cached_property
    def carried(self) -> list[float]:
        """The share of the skin that moves when a bone does."""
        return self.totals((self.skin.shares * self.skinned).tolist())

    def only_holds(self, bone: int) -> bool:
        """Whether a branch of a skinned body moves nothing but objects hung on it, as a weapon's slot does."""
        flesh = [above for above in self.lineage(bone)[:-1] if self.skinned[above]]
        if not flesh or self.skin.hung[flesh[-1]] or not self.carried[bone]:
            return False
        return all(self.skin.hung[below] for below in self.subtree(bone) if self.skinned[below])

    @cached_property
    def counts(self) -> list[float]:
        return self.totals([1.0] * len(self.parents))

    @cached_property
    def links(self) -> Floats:
        """From each bone's parent to the bone. Zero for a root."""
        parents = np.array(self.parents, dtype=np.intp)
        return np.where(parents[:, None] < 0, 0.0, self.joints - self.joints[parents])

    @cached_property
    def link_lengths(self) -> list[float]:
        return list(length(self.links).tolist())

    @cached_property
    def tips(self) -> Floats:
        """Where each bone's own skin ends, taking it for an even tube."""
        return 2 * self.skin.centres - self.joints

    @cached_property
    def _longest(self) -> tuple[list[float], list[int]]:
        reach = np.maximum(dot(self.tips - self.joints, unit(self.links)), 0).tolist()
        heirs, best = [-1] * len(reach), [-1.0] * len(reach)
        for bone in reversed(self.order):
            if (parent := self.parents[bone]) < 0:
                continue
            span = self.link_lengths[bone] + reach[bone]
            worth = span * self.counts[bone] ** _COUNT_POWER * (1 if self.carried[bone] else _BARE_BRANCH)
            if worth > best[parent] * (1 + 1e-6):
                best[parent], heirs[parent] = worth, bone
                reach[parent] = span
        return reach, heirs

    @property
    def reach(self) -> list[float]:
        """The length of each bone's main line, to the end of its skin."""
        return self._longest[0]

    def main_line(self, bone: int) -> list[int]:
        """This bone, its chief child, and so on to a leaf."""
        line = [bone]
        while (heir := self._longest[1][line[-1]]) >= 0:
            line.append(heir)
        return line

    def line_through(self, bones: Sequence[int]) -> list[int]:
        """From the root through these bones in turn, whether or not they hang on one another, and on to a leaf."""
        line: list[int] = []
        for bone in bones:
            lineage = self.lineage(bone)
            line += lineage if not line else lineage[lineage.index(line[-1]) + 1 :] if line[-1] in lineage else [bone]
        return line + self.main_line(line[-1])[1:]


def body_tree(skeleton: Skeleton, skin: BoneSkin) -> Tree:
    """The hierarchy, with each loose piece (an IK foot, a detached deform chain) hung on the bone that ends at it."""
    tree = Tree(skeleton.rest.positions, tuple(skeleton.parents.tolist()), skin)
    hosts, ends = _skinned_ends(tree) if tree.has_skin else _bare_ends(tree)
    loose = _loose_bones(tree)
    if not hosts or not loose:
        return tree
    spans = np.maximum(length(ends - tree.joints[hosts]), TINY)
    gaps = length(tree.joints[loose, None] - ends) / spans
    parents = list(tree.parents)
    for flat in np.argsort(gaps, axis=None, kind="stable")[: np.count_nonzero(gaps < _HOST_GAP)]:
        row, column = divmod(int(flat), len(hosts))
        bone, host = loose[row], hosts[column]
        if parents[bone] == tree.parents[bone] and _may_hang(tree, bone, host) and not _descends(parents, host, bone):
            parents[bone] = host
    return Tree(tree.joints, tuple(parents), skin)


def _descends(parents: Sequence[int], bone: int, ancestor: int) -> bool:
    while bone >= 0 and bone != ancestor:
        bone = parents[bone]
    return bone == ancestor


def _skinned_ends(tree: Tree) -> tuple[list[int], Floats]:
    hosts = [b for b in tree.order if tree.skinned[b] and not any(tree.carried[child] for child in tree.children[b])]
    ends = [tree.joints[tree.children[b][0]] if len(tree.children[b]) == 1 else tree.tips[b] for b in hosts]
    return [*hosts, *hosts], np.array([*ends, *tree.tips[hosts]])


def _bare_ends(tree: Tree) -> tuple[list[int], Floats]:
    """With no skin, a long last bone ends at its end marker, or is as long as its parent."""
    ends_of_chains = (b for b in tree.order if tree.counts[tree.parents[b]] < 4 or b == tree.order[0])
    long = _LONG_BONE * max(tree.link_lengths[bone] for bone in ends_of_chains)
    leaves = [bone for bone in tree.order if not tree.children[bone] and tree.link_lengths[bone] > long]
    leaves = [bone for bone in leaves if tree.counts[tree.parents[bone]] == 2]
    ends = np.concatenate([tree.joints[leaves], tree.joints[leaves] + tree.links[leaves]])
    return [tree.parents[bone] for bone in leaves] + leaves, ends


def _loose_bones(tree: Tree) -> list[int]:
    """Bones that hang on the rig as a whole, and not on a part of the body."""
    if not tree.has_skin:
        hubs = [bone for bone in tree.order if tree.counts[bone] > _HUB * tree.counts[-1]]
        return [bone for hub in (-1, *hubs) for bone in tree.children[hub] if tree.counts[bone] <= 3]
    on_limb = [False] * (len(tree.parents) + 1)  # under skin that is not the whole body's
    for bone in tree.order:
        on_limb[bone] = (tree.skinned[bone] and tree.carried[bone] <= _HUB) or on_limb[tree.parents[bone]]
    return [
        bone
        for bone, parent in enumerate(tree.parents)
        if tree.skinned[bone] and not on_limb[parent] and tree.carried[bone] < _PIECE
    ]


def _may_hang(tree: Tree, bone: int, host: int) -> bool:
    parent = tree.parents[bone]
    beside = float(length(tree.joints[bone] - tree.joints[host]))
    if parent >= 0 and (tree.skinned[parent] or not tree.has_skin):
        # Its own parent is part of the body, so only a limb's far end has a better claim.
        stride = tree.link_lengths[host]
        if tree.parents[host] == parent or (tree.has_skin and tree.link_lengths[bone] < _FAR_PARENT * beside):
            return False
        return tree.reach[bone] < _END_REACH * beside and stride / _LIKE_LENGTH < beside < _LIKE_LENGTH * stride
    span = max(beside, tree.link_lengths[host])
    return not tree.children[bone] or tree.reach[bone] < _LIMB_REACH * span  # A whole limb needs no host.
