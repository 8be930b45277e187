"""The places where a derivative is asked for, checked against the functions that they name."""

from pydatalog_ir.sites.calls import call_sites
from pydatalog_ir.sites.functions import function_site, functions_with_bodies, named_functions
from pydatalog_ir.sites.model import MODES, Site, Slot

__all__ = [
    "MODES",
    "Site",
    "Slot",
    "call_sites",
    "function_site",
    "functions_with_bodies",
    "named_functions",
]
