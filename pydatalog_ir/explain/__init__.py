"""Why a verdict is what it is, read off the rules' derivations. See docs/explanations.md."""
