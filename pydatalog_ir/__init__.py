"""Activity analysis for Enzyme's automatic differentiation.

The names exported here are the public interface. Every submodule is internal.
"""

from pydatalog_ir.api import analyze, optimize
from pydatalog_ir.errors import InputError

__all__ = ["InputError", "analyze", "optimize"]
