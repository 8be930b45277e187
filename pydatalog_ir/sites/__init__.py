"""The places where a derivative is asked for, checked against the functions that they name."""

from pydatalog_ir.sites.calls import call_sites
from pydatalog_ir.sites.functions import function_site, functions_with_bodies
from pydatalog_ir.sites.model import Site, Slot
from pydatalog_ir.sites.ops import MODES, op_sites

__all__ = [
    "MODES",
    "Site",
    "Slot",
    "call_sites",
    "function_site",
    "functions_with_bodies",
    "op_sites",
]
