"""The words for each mistake that a caller makes with its shadows."""

from __future__ import annotations

from typing import NamedTuple


class Wording(NamedTuple):
    """`{name}` is the argument, and `{origin}` the line that makes its shadow."""

    code: str
    message: str
    note: str
    help: str


_MADE = "its shadow is made on {origin}"
_ZERO_IT = "set the shadow of {name} to zero before the call"
WORDINGS = {
    "zero seed": Wording(
        "zero-derivative",
        "the seed in the shadow of {name} is zero, and so is the whole gradient",
        _MADE,
        "put 1 in the shadow of the output that you want the gradient of",
    ),
    "zero tangent": Wording(
        "zero-derivative",
        "the tangent of {name} is zero, as all others are, and so is the derivative",
        _MADE,
        "put 1 in the shadow of the input that you want the derivative by",
    ),
    "used-up seed": Wording(
        "zero-derivative",
        "an earlier call has used up the seed in the shadow of {name}, so this one adds nothing",
        f"{_MADE}, and the reverse pass leaves it zero",
        "set the seed again before each call",
    ),
    "unset gradient": Wording(
        "shadow-not-zeroed",
        "the gradient of {name} is added to memory that was never written",
        _MADE,
        _ZERO_IT,
    ),
    "constant gradient": Wording(
        "shadow-not-zeroed",
        "the gradient of {name} is added to a constant that is not zero",
        "its shadow is set on {origin}",
        f"{_ZERO_IT}: only the shadow of an output takes a seed",
    ),
    "stale gradient": Wording(
        "shadow-not-zeroed",
        "the gradient of {name} is added to that of an earlier call, which has been used",
        _MADE,
        "set the shadow of {name} to zero before each call",
    ),
    "null shadow": Wording(
        "bad-shadow",
        "the shadow of {name} is null",
        _MADE,
        "pass memory of the same size as {name}, or mark it enzyme_const and pass no shadow",
    ),
    "empty shadow": Wording(
        "bad-shadow",
        "where {name} points to more memory, its shadow points to none",
        _MADE,
        "give the shadow buffers of its own, with the sizes that those of {name} have",
    ),
    "shallow shadow": Wording(
        "bad-shadow",
        "the shadow of {name} points to the memory of {name} itself",
        f"{_MADE}, and a copy of a struct copies only its pointers",
        "give the shadow zeroed buffers of its own",
    ),
    "short shadow": Wording(
        "bad-shadow",
        "the shadow of {name} is shorter than what the function accesses",
        _MADE,
        "give it the size and the layout of {name}, even if you want only a part",
    ),
}
"""By the kinds in rules/clients/mistakes/."""
