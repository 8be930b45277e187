"""The report as SARIF 2.1.0, for code scanning. A demotion is a result of level "note"."""

from __future__ import annotations

import json
from collections import Counter
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydatalog_ir.report.model import Diagnostic, Place, Report, SiteReport
from pydatalog_ir.report.warnings import SUMMARIES

_RULES = {**SUMMARIES, "demotion": "An argument or a result needs no derivative."}
_HELP = {
    "active-into-const": "Mark the argument dup. Its shadow holds zeros, or the seed of an output.",
    "mixed-activity": "Mark the argument dup, or turn on Enzyme's runtime activity.",
    "unknown-call": "Add the file that defines the function, or a model with --rules.",
    "zero-derivative": "Check the seeds and the marks. `analyze why` shows where it stops.",
    "shadow-not-zeroed": "Set the shadow of each input to zero before the call.",
    "bad-shadow": "Give the shadow memory of its own, with the size and layout of its primal.",
    "noneed-is-read": "Mark the argument dup.",
    "demotion": "Mark it const and drop its shadow. `analyze fix` does that.",
}


def to_sarif(report: Report) -> dict[str, Any]:
    results = []
    for warning in report.warnings:
        text = "\n".join(filter(None, (warning.message, *warning.notes, warning.help)))
        results.append(_result(warning.code, "warning", text, report.file, warning))
    for site in report.sites:
        for verdict in site.args + site.rets:
            if verdict.before != verdict.after:
                text = (
                    f"{verdict.name} can be {verdict.after}, not {verdict.before}: {verdict.reason}"
                )
                results.append(_result("demotion", "note", text, report.file, site))
    seen: Counter[str] = Counter()
    for result in results:
        seen[key := _fingerprint(result)] += 1
        result["partialFingerprints"] = {"wording/v1": f"{key}:{seen[key]}"}
    codes = dict.fromkeys([*_RULES, *(warning.code for warning in report.warnings)])
    rules = [
        {
            "id": code,
            "shortDescription": {"text": _RULES.get(code, "Found by an added rule.")},
            "help": {"text": _HELP.get(code, "See the rule that gives it.")},
        }
        for code in codes
    ]
    driver = {"name": "pydatalog-ir", "version": version("pydatalog-ir"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
        ],
    }


def _fingerprint(result: dict[str, Any]) -> str:
    """It has no line number, and so outlasts edits elsewhere in the file."""
    file = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    headline = result["message"]["text"].partition("\n")[0]
    return sha256(json.dumps([result["ruleId"], file, headline]).encode()).hexdigest()[:32]


def _result(
    code: str, level: str, text: str, file: str, at: Diagnostic | SiteReport
) -> dict[str, Any]:
    """A result is placed in the user's program if debug info allows, with the op as related."""
    own = _location(Place(file, at.line, at.column))
    result = {
        "ruleId": code,
        "level": level,
        # In a SARIF message, braces would be placeholders and square brackets links.
        "message": {"text": text.translate(_ESCAPES)},
        "locations": [_location(at.origin) if at.origin else own],
    }
    return {**result, "relatedLocations": [own]} if at.origin else result


_ESCAPES = str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]"})


def _location(place: Place) -> dict[str, Any]:
    path = Path(place.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="replace")
    region = {"startLine": max(place.line, 1), "startColumn": max(place.column, 1)}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
