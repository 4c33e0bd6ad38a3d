"""racekit explain"""

from typing import TYPE_CHECKING

import click

from racekit.cli._options import json_option
from racekit.cli._output import paragraph, print_json, print_table

if TYPE_CHECKING:
    from audit import Rule


@click.command("explain", short_help="Say what a finding means and how to fix it.")
@click.argument("rule", required=False)
@json_option
def command(rule: str | None, as_json: bool) -> None:
    """Explain one of the audit's rules. With no RULE, list them all.

    RULE can also be a line of the game's rgl_log, in quotes.
    """
    from racekit.api.audit import explain_log_line, explain_rule, list_rules

    logged = explain_log_line(rule or "")
    rules = logged or ((explain_rule(rule),) if rule else list_rules())
    if as_json:
        print_json(rules[0] if rule and not logged else rules)
    elif rule:
        click.echo("\n\n".join(map(_explanation, rules)))
    else:
        print_table(("Rule", "Severity", "Group"), ((found.name, found.severity, found.group) for found in rules))


def _explanation(rule: "Rule") -> str:
    sections = {
        f"{rule.name}  ({rule.severity}, in the group {rule.group})": rule.explanation.split("\n\n"),
        "In the game": [rule.effect],
        "To fix it": [rule.remedy + (" `racekit audit --fix` does so where that is safe." if rule.fixable else "")],
        "The game's log may say": list(rule.log),
        "Source": [f"{rule.basis[0].upper()}{rule.basis[1:]}. racekit has not seen it in the game."],
    }
    return "\n\n".join(
        "\n".join([click.style(title, bold=True), *map(paragraph, texts)]) for title, texts in sections.items() if texts
    )
