"""What each precision layer buys on tests/programs: `python -m benchmarks.layers`."""

import tempfile
import time
from pathlib import Path

from benchmarks.run import header, row
from pydatalog_ir import files
from pydatalog_ir.rulesets.loading import LAYERS, core_rules
from pydatalog_ir.solving import Options, Problem, settle
from tests.test_programs import LEVELS, SOURCES, specification
from tests.tools import compiled

CHOICES = {
    "all": LAYERS,
    **{f"without {name}": [other for other in LAYERS if other != name] for name in LAYERS},
    "none": (),
}


def modules(level):
    with tempfile.TemporaryDirectory() as folder:
        for source in SOURCES:
            function, before, _ = specification(source, level)
            module = files.load(compiled(source, Path(folder), level)).read()
            yield module, Options(function, *before)


def cost(layers, programs):
    """How many slots are demoted, and the CPU time of solving."""
    rules, demotions, seconds = core_rules(layers), 0, 0.0
    for number, (module, options) in enumerate([programs[0], *programs]):
        problem = Problem.of(module, options)
        problem.rules, _ = rules, problem.facts
        start = time.process_time()
        found = len(settle(problem).solution["demoted"])
        if number:  # The first run compiles the rules.
            demotions, seconds = demotions + found, seconds + time.process_time() - start
    return f"{demotions} in {seconds:.0f} s"


if __name__ == "__main__":
    programs = [list(modules(level)) for level in LEVELS]
    header("Layers", *(f"Demotions at `{level}`" for level in LEVELS))
    for name, layers in CHOICES.items():
        row(name, *(cost(layers, each) for each in programs))
