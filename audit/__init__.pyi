from .action_sets import ActionSet as ActionSet, ActionSets as ActionSets
from .catalogue import RULES as RULES, find_rule as find_rule, rules_for_log_line as rules_for_log_line
from .fixes.apply import apply_rewrites as apply_rewrites, plan_fixes as plan_fixes
from .fixes.editor import Editor as Editor, NewElement as NewElement, encoding_of as encoding_of
from .log.explain import LogFinding as LogFinding, LogReport as LogReport, explain_log as explain_log
from .module_choice import (
    ModuleName as ModuleName,
    game_around as game_around,
    module_here as module_here,
    named_modules as named_modules,
    scopes_of_install as scopes_of_install,
    scopes_together as scopes_together,
)
from .monsters import Monster as Monster, Monsters as Monsters
from .report import GROUPS as GROUPS, AuditReport as AuditReport, Finding as Finding, Unchecked as Unchecked
from .rule import Rule as Rule, Scope as Scope
from .runner import RuleChoice as RuleChoice, audit as audit
from .used_assets import BODY_SLOTS as BODY_SLOTS
