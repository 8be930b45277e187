"""The exceptions that bad input raises."""

from __future__ import annotations


class InputError(Exception):
    """A fault in a module, a rule file or a request, with its place and, if known, its fix."""

    def __init__(
        self, message: str, file: str, line: int = 1, column: int = 1, *, help: str = ""
    ) -> None:
        super().__init__(message, file, line, column)
        self.message = message
        self.file = file
        self.line = line
        self.column = column
        self.help = help

    def __str__(self) -> str:
        headline = f"{self.file}:{self.line}:{self.column}: error: {self.message}"
        return f"{headline}\n  help: {self.help}" if self.help else headline


class Malformed(Exception):
    """A fault in one op or type. Whoever knows its place turns it into an InputError."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.help = help
