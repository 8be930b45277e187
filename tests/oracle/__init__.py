"""A soundness oracle that shares no code with the analyzer.

`generator` writes random modules, `interpreter` runs them with Enzyme's semantics, `runs` compares
a module with its rewritten form, and `edits` changes a module's text in known ways.
"""
