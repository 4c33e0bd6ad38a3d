"""The page of rules in the docs. Write it again with `python -m audit.manual docs/audit-rules.md`."""

import re
import sys
from pathlib import Path

from audit.catalogue import RULES, TOPICS
from audit.rule import Rule
from racekit_common import write_file

_INTRODUCTION = f"""\
# The audit's rules

<!-- Made from audit/rules by `python -m audit.manual docs/audit-rules.md`. Edit the rules, not this page. -->

There are {len(RULES)} rules. `racekit explain RULE` prints one, and [The audit](audit.md) describes the command. The
[glossary](glossary.md) explains the game's terms.

racekit was [not run in the game](in-game.md). For each rule, "Source" says how its effect in the game is known.
"""


def rules_page() -> str:
    sections = (
        f"## {topic.title}\n\nGroup `{topic.group}`.\n\n" + "\n".join(map(_entry, topic.checks)) for topic in TOPICS
    )
    return "\n".join([_INTRODUCTION, *sections])


def _entry(rule: Rule) -> str:
    facts = {
        "Severity": rule.severity,
        "In the game": _markdown(rule.effect),
        "To fix it": _markdown(rule.remedy) + (" `--fix` does this when it is safe." if rule.fixable else ""),
        "The log may say": ", ".join(f"`{text.strip()}`" for text in rule.log),
        "Source": rule.basis,
    }
    lines = "".join(f"- **{title}:** {text}\n" for title, text in facts.items() if text)
    return f"### {rule.name}\n\n{rule.explanation}\n\n{lines}"


def _markdown(text: str) -> str:
    """Findings are plain text, in which XML would be taken for HTML."""
    return re.sub(r'(?:<[^<>]+>)+|\b\w+="[^"]*"', r"`\g<0>`", text)


if __name__ == "__main__":
    write_file(Path(sys.argv[1]), rules_page().encode())
