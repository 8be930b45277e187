"""The report as one HTML page that needs no network."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from string import Template

from pydatalog_ir.explain.answer import Found
from pydatalog_ir.explain.page.data import page_data
from pydatalog_ir.solving import Problem


def render_page(
    file: str, modules: Sequence[Problem], tuned: Sequence[Sequence[Sequence[Found]]] = ()
) -> str:
    """All that comes from the module is in one JSON block, which the script shows as text."""
    html, style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    data = json.dumps(page_data(file, modules, tuned), separators=(",", ":"), check_circular=False)
    data = data.replace("<", "\\u003c")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return Template(html).substitute(style=style, script=script, digest=digest, data=data)
