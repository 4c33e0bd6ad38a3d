"""What is looked for. No whole log was at hand: each text is from a line that a modder has quoted."""

import re
from dataclasses import dataclass
from typing import Literal

from audit.catalogue import RULES
from audit.report import SEVERITIES, Severity

RUNTIME = "[racekit "  # then the module's id and "]"
PACKAGES = "Loading packages"
NOISE = re.compile(
    "Couldn't find \\.dll:|Could not find the event index for|Unable to find particle system with name"
    "|as_human_female_poses"
)


@dataclass(frozen=True)
class Sign:
    text: str
    severity: Severity
    meaning: str
    rule: str = ""  # Default: the rules that list the text.
    remedy: str = ""  # Default: run the audit.
    # "stage": every log has it, and it matters only as the last line. "mod": the plain game logs it too.
    matters: Literal["always", "stage", "mod"] = "always"
    needs: str = ""  # More that the line must hold.
    goes_on: bool = False  # In the lines below it, which have no time.
    while_loading: str = ""  # If the line holds this, it is about the module whose packages were named last.

    @property
    def rules(self) -> tuple[str, ...]:
        return (self.rule,) if self.rule else tuple(rule.name for rule in RULES.values() if self.text in rule.log)


def _of_rules(text: str) -> Sign:
    rules = [rule for rule in RULES.values() if text in rule.log]
    severity = min((rule.severity for rule in rules), key=SEVERITIES.index)
    meaning = rules[0].summary if len(rules) == 1 else "Any of these rules may be broken."
    return Sign(text, "note" if severity == "remark" else severity, meaning)


_OTHER_VERSION = "A DLL was built for another version of the game."
_REBUILD = "Run `racekit install` again for a module of racekit's. For another, get the release for this version."
_ENDS = "The log ends while the game"
_KNOWN = (
    Sign(PACKAGES, "error", f"{_ENDS} reads this module's packages.", "package-corrupt", matters="stage"),
    Sign("Initializing items", "error", f"{_ENDS} sets up assets.", "clip-name-overflow", matters="stage"),
    Sign("opening ", "error", f"{_ENDS} reads this file.", "xml-malformed", matters="stage", needs="ModuleData"),
    Sign("Body mesh name fetched", "error", f"{_ENDS} loads a skin's mesh.", matters="stage"),
    Sign("does not contain", "error", "An action was asked for that the set does not bind.", needs="as_"),
    Sign("Null object reference found with ID:", "error", "XML names an id that nothing defines."),
    Sign("using default action set!", "error", "An action set is unknown, so the human's is played."),
    Sign("Overriding item", "note", "An asset replaces another of its name, which may be meant.", matters="mod"),
    Sign("Unable to find item to add dependency", "warning", "This asset names one that is absent.", matters="mod"),
    Sign("Sound not found:", "note", "A clip names an unknown sound.", matters="mod"),
    Sign("Could not find face animation record", "note", "A clip names an unknown expression.", matters="mod"),
    Sign(
        "Unable to find DiffuseMap of material",
        "warning",
        "The material's texture is not loaded.",
        "material-unresolved",
    ),
    Sign("Mapping data could not be found between", "warning", "Hair, a beard or an eyebrow can't follow a head."),
    Sign("Potential read/write miss match", "error", "A package was misread.", while_loading="Potential"),
    Sign("rglBuffer::read_void", "error", "A package's data ended early.", while_loading="rglBuffer"),
    Sign("Assertion Failed!", "error", "One of the game's checks failed.", goes_on=True, while_loading="rglBuffer"),
    Sign("Error while getting types and loading", "error", _OTHER_VERSION, remedy=_REBUILD),
    Sign("Loader Exceptions:", "error", _OTHER_VERSION, remedy=_REBUILD, goes_on=True),
    Sign(
        "Cannot load",
        "error",
        "A DLL did not load. Windows blocks one that came in a downloaded zip.",
        remedy="Open the DLL's Properties, and tick Unblock.",
        needs=".dll",
    ),
    Sign(
        RUNTIME,
        "error",
        "This feature of racekit's runtime failed, and stayed off until the game was closed.",
        remedy="Run `racekit install` again if the game was updated. If that does not help, report this line.",
        needs="] stopped ",
    ),
)
_LISTED = {sign.text for sign in _KNOWN}
_OF_RULES = dict.fromkeys(text for rule in RULES.values() for text in rule.log if text not in _LISTED)
SIGNS = (*_KNOWN, *map(_of_rules, _OF_RULES))
