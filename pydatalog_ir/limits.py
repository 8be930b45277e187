"""Sizes past which input is refused. Each is far above real use; docs/usage.md lists them."""

FILE_BYTES = 1 << 30
REGION_DEPTH = 100
BRACKET_DEPTH = 100
TYPE_CHARACTERS = 1 << 22
VALUES_PER_OP = 200_000
