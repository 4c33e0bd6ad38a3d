import difflib
import random
import re

from audit.fixes.diffs import unified_diff


def patched(old, diff):
    lines, at = [], 0
    for line in diff.split("\n")[2:]:
        if head := re.fullmatch(r"@@ -(\d+)(,0)?\S* \+\S+ @@", line):
            start = int(head[1]) - (not head[2])
            lines, at = [*lines, *old[at:start]], start
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        lines += [line[1:]] * (line[0] != "-")
    return [*lines, *old[at:]]


def test_any_diff_turns_the_old_lines_into_the_new():
    chance = random.Random(1)
    for _ in range(500):
        old = chance.choices("abcd", k=chance.randrange(40))
        new = list(old)
        for _ in range(chance.randrange(4)):
            start = chance.randrange(len(new) + 1)
            new[start : start + chance.randrange(4)] = chance.choices("abxy", k=chance.randrange(6))
        assert patched(old, unified_diff(old, new, "f")) == new


def test_it_is_written_as_difflib_writes_it():
    old = list(map(str, range(30)))
    for before, after in ((old, ["x", *old[:9], "y", old[10], *old[12:29]]), ([], ["a"]), (old, old)):
        assert unified_diff(before, after, "f") == "\n".join(
            difflib.unified_diff(before, after, "f", "f", n=2, lineterm="")
        )
