"""The steps that rules are compiled to.

A step is a run of 32-bit integers: its kind, an operand, how many arguments follow, and the
arguments. The operand is the number of a relation, an index or a function, and an argument is the
number of a register. A step that fails goes back to the last loop.

The machine tells groups of kinds apart by their order here.
"""

from enum import IntEnum


class Kind(IntEnum):
    END = 0
    """Succeeds."""
    ROW = 1
    """Puts the row of a relation that is being joined in the arguments."""
    SCAN = 2
    """Loops over the rows of an index. The arguments are the key, and then where each row goes."""
    SEARCH = 3
    """A scan that stops at its first success."""
    PROBE = 4
    """A scan of the first row alone, which it need not read unless proofs are recorded."""
    ABSENT = 5
    """Fails if an index has the key."""
    UNLESS = 6
    """Succeeds at once if an index has the key."""
    APPEND = 7
    """Adds the arguments to a relation."""
    RECORD = 8
    """The same, but only if proofs are recorded."""
    SPEND = 9
    """Takes room for one row, and blames the rule in the first argument if there is none.

    The other arguments are symbols. Each takes one more for every `operand` characters.
    """
    BLOCK = 10
    """The arguments are steps. Follows them, and goes on whether they fail or not."""
    MOVE = 11
    """Sets the first argument to the second."""
    EQUAL = 12
    UNEQUAL = 13
    LESS = 14
    """This and the next three are calls that have a short cut for small numbers."""
    AT_MOST = 15
    ADD = 16
    SUBTRACT = 17
    CALL = 18
    """Sets the first argument to a function of the others. Fails if that is None or False."""
    CAT = 19
    """Sets the first argument to the others in a row, with numbers written out."""


def step(kind: Kind, operand: int = 0, *arguments: int) -> list[int]:
    return [kind, operand, len(arguments), *arguments]


def handle_signals() -> None:
    """Python acts on Ctrl-C only in interpreted code, so the machine calls this now and then."""
