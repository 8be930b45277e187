"""IR to the input relations of rules/facts.dl. States structure, and never decides activity."""

from pydatalog_ir.facts.extractor import extract
from pydatalog_ir.facts.tables import Facts

__all__ = ["Facts", "extract"]
