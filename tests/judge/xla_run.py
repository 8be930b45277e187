"""Runs StableHLO through Enzyme's pass and XLA, as it is and as `opt` rewrites it.

Run it with a Python that has `enzyme-ad`, and give it the folders where `pydatalog_ir` is found.
It prints, as JSON, the demotions and the two sets of numbers for each function in each mode.
"""

import json
import sys

sys.path += sys.argv[1:]

import jax
import jax.numpy as jnp
import numpy as np
from enzyme_ad.jax import enzyme_call, hlo_call
from jax import lax

import pydatalog_ir

PASSES = (
    "inline,enzyme-hlo-unroll,enzyme,canonicalize,remove-unnecessary-enzyme-ops,enzyme-simplify-math,"
    "arith-raise{stablehlo=true},inline,canonicalize"
)
VECTOR = "tensor<4xf64>"
FUNCTIONS = {
    "select": lambda x, y, z: jnp.where(x > y, x * z, -x),
    "round": lambda x, y, z: x * jnp.floor(3 * y) + jnp.ceil(3 * z),
    "nearest": lambda x, y, z: jnp.sin(x) * jnp.round(y) * z,
    "convert": lambda x, y, z: x * (5 * y).astype(int) + z * z,
    "unused": lambda x, y, z: jnp.exp(x) * z,
    "reduce": lambda x, y, z: x * (y > 0).sum() * z.sum(),
    "dot": lambda x, y, z: jnp.outer(x, z > 0) @ y,
    "pieces": lambda x, y, z: jnp.concatenate([x[:2], y[2:]]) * (z < 0),
    "branch": lambda x, y, z: lax.cond(y[0] > 0, lambda: x * z, lambda: x + z),
    "loop": lambda x, y, z: lax.fori_loop(0, 3, lambda _, u: u * z + jnp.floor(y), x),
}


def module(function, mode, values):
    """The lowered function, with a `main` that differentiates it by all of its arguments."""
    lowered = jax.jit(function, keep_unused=True).lower(*values[:3]).as_text()
    op, mark, operands, results = mode
    given = ", ".join(f"%a{n}" for n in range(operands))
    marked, returned = f"#enzyme.activity<enzyme_{mark}>", ", ".join([VECTOR] * results)
    return f"""{lowered.replace("public @main", "private @f").rstrip().removesuffix("}")}
      func.func @main({", ".join(f"%a{n}: {VECTOR}" for n in range(operands))}) -> ({returned}) {{
        %r:{results} = enzyme.{op} @f({given})
          <{{activity = [{marked}, {marked}, {marked}], ret_activity = [{marked}]}}>
          : ({", ".join([VECTOR] * operands)}) -> ({returned})
        return {", ".join(f"%r#{n}" for n in range(results))} : {returned}
      }}
    }}"""


def numbers(text, values):
    _, differentiated = enzyme_call.run_pass_pipeline([], text, PASSES)
    run = jax.jit(lambda *given: hlo_call(*given, source=differentiated))
    return np.concatenate(run(*values)).tolist()


def main():
    jax.config.update("jax_enable_x64", True)
    values = [*map(jnp.array, np.random.default_rng(0).normal(size=(6, 4)))]
    found = {}
    for name, function in FUNCTIONS.items():
        for mode in (("autodiff", "active", 4, 4), ("fwddiff", "dup", 6, 2)):
            text = module(function, mode, values)
            rewritten = pydatalog_ir.optimize(text)
            runs = [numbers(each, values[: mode[2]]) for each in (text, rewritten)]
            found[f"{name} {mode[0]}"] = rewritten.count("enzyme_const"), *runs
    print(json.dumps(found))


if __name__ == "__main__":
    main()
