"""Tools for rule authors: linking, checks, tests, queries, fact files and the reference."""
