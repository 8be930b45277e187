"""MLIR text, in custom or generic form. It is read in place, and rewritten by splicing."""
