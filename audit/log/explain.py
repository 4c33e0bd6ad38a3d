"""From a log to its findings."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from audit.log.owners import Owners, is_official
from audit.log.scan import Hit, LogScan, scan_log
from audit.log.signs import NOISE, PACKAGES, RUNTIME, SIGNS, Sign
from audit.report import SEVERITIES, Severity
from race_xml import Game
from racekit_common import RacekitError

_MOST_TEXTS = 5


@dataclass(frozen=True)
class LogFinding:
    """The lines of one kind that are about one module."""

    severity: Severity
    module: str | None  # None when no name in the line is one mod's alone.
    rules: tuple[str, ...]  # The audit's rules that may find the cause.
    line: int  # The first.
    count: int
    texts: tuple[str, ...]  # The first few that differ.
    meaning: str
    fix: str


@dataclass(frozen=True)
class LogReport:
    path: Path
    lines: int
    findings: tuple[LogFinding, ...]
    packages: tuple[str, ...]  # The modules whose packages the game began to load.
    runtime: tuple[str, ...]  # What racekit's runtimes said, but for their failures, which are findings.
    last_line: str

    @property
    def ok(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)


def explain_log(path: Path, game: Game | None) -> LogReport:
    sought = [sign.text for sign in SIGNS if sign.matters != "stage"]
    scan = scan_log(path, [*sought, PACKAGES], [sign.text for sign in SIGNS if sign.goes_on])
    if scan.lines and not (scan.has_times or any(scan.hits.values())):
        raise RacekitError(
            f"{path} does not look like the game's log: no line begins with a time, as in [20:14:48.304].",
            "Name a file such as rgl_log_1234.txt, or leave the name out for the newest.",
        )
    owners = Owners(game)
    loaded = {hit.line: name for text, hit in scan.hits[PACKAGES].items() if (name := owners.named_in(text))}
    findings = [finding for sign in SIGNS for finding in _findings(sign, scan, owners, loaded)]
    findings.sort(key=lambda finding: (SEVERITIES.index(finding.severity), finding.line))
    said = [text[text.index(RUNTIME) :] for text in scan.hits[RUNTIME] if RUNTIME in text and "] stopped " not in text]
    return LogReport(path, scan.lines, tuple(findings), (*dict.fromkeys(loaded.values()),), tuple(said), scan.last)


def _findings(sign: Sign, scan: LogScan, owners: Owners, loaded: dict[int, str]) -> Iterator[LogFinding]:
    if sign.matters == "stage":
        hits = {scan.last: Hit(scan.lines, 1)} if sign.text in scan.last else {}
    else:
        hits = scan.hits[sign.text]
    by_module: dict[str | None, dict[str, Hit]] = {}
    for text, hit in hits.items():
        if sign.needs not in text or NOISE.search(text) or (sign.text != RUNTIME and RUNTIME in text):
            continue
        module = owners.named_in(text)
        if not module and sign.while_loading and sign.while_loading in text:
            module = next((name for line, name in reversed(loaded.items()) if line < hit.line), None)
        module = module or owners.owner_of_names(text.replace(sign.text, " "))
        if sign.matters != "mod" or (module and not is_official(module)):
            by_module.setdefault(module, {})[text] = hit
    findings = [_finding(sign, module, lines) for module, lines in by_module.items()]
    if findings and scan.unlisted[sign.text] > 0:
        more = f"{scan.unlisted[sign.text]:,} more like it were not tied to a module."
        findings[-1] = replace(findings[-1], meaning=f"{findings[-1].meaning} {more}")
    yield from findings


def _finding(sign: Sign, module: str | None, hits: dict[str, Hit]) -> LogFinding:
    is_mod = module is not None and not is_official(module)
    rules = sign.rules or (("package-corrupt",) if sign.while_loading and "rglBuffer" in "".join(hits) else ())
    # The plain game's log is not known, so a line that points to no mod may be usual.
    is_doubtful = not is_mod and sign.severity == "error" and sign.matters != "stage" and not sign.remedy
    return LogFinding(
        severity="warning" if is_doubtful else sign.severity,
        module=module,
        rules=rules,
        line=min(hit.line for hit in hits.values()),
        count=sum(hit.count for hit in hits.values()),
        texts=tuple(hits)[:_MOST_TEXTS],
        meaning=sign.meaning,
        fix=sign.remedy or f"Run `racekit audit{f' {module}' if is_mod else ''}` to find the cause.",
    )
