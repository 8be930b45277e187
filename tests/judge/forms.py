"""Programs made of the forms on which a true mark has changed a gradient.

Each has a kernel of a few loops and a caller that prints all that it has, const inputs included,
except for some shadows that it never reads. A program's `library` can be compiled as another file.
"""

import re
from pathlib import Path
from random import Random
from typing import NamedTuple

LOOPS = (
    "EACH { u[i] = w[i]; if (use[i]) u[i] = x[i]; u[i] *= u[i]; y[i] += u[i]; }",
    "EACH { y[i] = w[i]; if (use[i]) y[i] = x[i] * v[i]; y[i] *= y[i]; }",
    "EACH { double t = use[i] ? P_at(x, i) : P_at(w, i); y[i] += t * t; }",
    "EACH { double t; if (use[i]) { u[i] = 1; t = x[i]; } else t = v[i]; y[i] += t * t; }",
    "{ double t[4]; EACH t[i] = 2 * v[i]; const double *p = use[1] ? x : t;"
    " EACH y[i] += p[i] * x[i]; }",
    "{ double *t = malloc(32); EACH t[i] = v[i]; const double *p = use[0] ? t : x;"
    " EACH y[i] += p[i] > 1 ? x[i] * x[i] : p[i]; free(t); }",
    "EACH copies[i] = items[i]; EACH y[i] += copies[i].value * copies[i].value * copies[i].id;",
    "EACH u[i] = x[i]; EACH y[i] += u[i] * u[n - 1 - i];",
    "EACH u[i] = 0; EACH u[i / 2] += x[i] * w[i]; EACH y[i] += sin(u[i]);",
    "EACH { c.out[i] += c.gain[i & 1] * x[i] * x[i]; c.gain[i & 1] *= 0.5; }",
    "EACH y[i] += *P_slot(v, i) * x[i];",
    "EACH for (int j = 0; j < n; j++) y[i] += w[(i + j) & 3] * sin(x[j]);",
    "EACH P_axpy(y, x, w, n - i);",
    "EACH y[i] += P_tree(x, w, i, n - 1);",
    "EACH if (v[i] > 1) y[i] += x[i] * x[i];",
    "EACH y[i] += items[i].value * items[i].bias * x[i];",
    "EACH y[i] = x[i] * x[i] - i;",
    "{ double *a = u, *b = y; EACH a[i] = x[i]; for (int step = 1; step < n; step++) {"
    " EACH b[i] = a[i] * a[n - 1 - i]; double *t = a; a = b; b = t; } }",
    "{ double s = 0; EACH s += exp(x[i] - w[0]); y[0] += log(s); }",
    "EACH { u[i] = exp(u[n - 1 - i] * 0.1 - x[i] * v[i]); y[i] += u[i] * u[i]; }",
    "EACH y[i] += counted(v[i]) * x[i];",
    "EACH y[i] += stair(v[i]) * w[i];",
)
HELPERS = {
    "P_at": "double P_at(const double *a, int i) { return a[i]; }",
    "P_slot": "const double *P_slot(const double *a, int i) { return a + i; }",
    "P_tree": "double P_tree(const double *x, const double *w, int i, int n) { double s = x[i & 3];"
    " for (int j = 0; j < n; j++) s += w[j] * sin(P_tree(x, w, i + j, n - 1)); return s; }",
    "P_axpy": "void P_axpy(double *y, const double *x, const double *w, int n) "
    "{ EACH y[i] += w[i] * x[i] * x[0]; }",
}
TYPES = {
    **dict.fromkeys("xwv", "const double *"),
    **dict.fromkeys("uy", "double *"),
    "use": "const int *",
    "items": "const Item *",
    "copies": "Item *",
    "c": "Config ",
}
HOMES = ("(double[4]){0}",) * 4 + ("calloc(4, 8)",) * 4 + ("laundered(calloc(4, 8))",)


class Program(NamedTuple):
    number: int
    text: str
    library: str


def program_from_seed(seed):
    random = Random(seed)
    body = "\n  ".join(random.sample(LOOPS, random.choice((1, 1, 2, 2, 3))))
    names = [name for name in TYPES if re.search(rf"\b{name}\b", body)]
    ruled = re.search("counted|stair", body)
    helpers = [text for name, text in HELPERS.items() if name in body]
    library = [random.choice(("", "APART ")) + text for text in helpers]
    declared = [text.partition(" {")[0] + ";" for text in helpers]
    parameters = ", ".join(TYPES[name] + name for name in names)
    kernel = f"static void P_kernel({parameters}, int n) {{\n  {body}\n}}"
    if not ruled and "c" not in names and "x" in names and random.random() < 0.15:
        library += [kernel, _slope(names)]
        parts = ["double P_slope(const double *);", _second_order()]
    else:
        parts = [*declared, kernel, _caller(random, names, bool(ruled) or random.random() < 0.8)]
    return Program(seed, *("\n".join(each).replace("P_", f"p{seed}_") for each in (parts, library)))


def adversaries():
    """The programs in adversaries.c."""
    _, *texts = Path(__file__).with_name("adversaries.c").read_text().split("\n////")
    for number, text in enumerate(texts):
        own, _, library = f"//{text}".replace("P_", f"p{number}_").partition("// library")
        yield Program(number, own, library)


def _caller(random, names, reverse):
    marks = {name: "dup" for name in names if name != "use"}
    marks |= {name: "const" for name in "wv" if name in names and random.random() < 0.4}
    arrays = [name for name in "xwvuy" if name in names or (name == "y" and "c" in names)]
    lines = ["int n = at_run_time(4), use[4] = {1, 0, 1, 0};"]
    for number, name in enumerate(arrays):
        lines += [f"double *{name} = {random.choice(HOMES)}, *d{name} = {random.choice(HOMES)};"]
        lines += [f"EACH {name}[i] = 0.3 * i + 0.2 * {number + 1};"]
    sharing = [("dy", "y"), ("dx", "dv"), ("y", "x", "dy", "dx"), ("du", "w"), ("dv", "dy")]
    shared = random.choice(sharing)
    if random.random() < 0.25 and {name[-1] for name in shared} <= {*arrays}:
        lines += [f"{a} = {b};" for a, b in zip(shared[::2], shared[1::2], strict=True)]
    if "items" in names:
        lines += ["Item items[4], ditems[4] = {0}, copies[4] = {0}, dcopies[4] = {0};"]
        lines += ["EACH items[i] = (Item){i + 1, 0.5 * i + 1, 2 - i};"]
    lines += ["Config c = {{1, 2}, y}, dc = {{0, 0}, dy};"] * ("c" in names)
    given = (
        f"enzyme_dup, {n}, d{n}" if marks.get(n) == "dup" else f"enzyme_const, {n}" for n in names
    )
    seeded = "dy" if reverse else f"d{arrays[0]}"
    entry = "__enzyme_autodiff" if reverse else "__enzyme_fwddiff"
    step = [f"EACH {seeded}[i] = 1 + i;", f"{entry}(P_kernel, {', '.join(given)}, n);"]
    shown = [name for name in arrays if name not in "uy" or random.random() < 0.6]
    shown += [
        f"d{name}" for name in arrays if name == ("x" if reverse else "y") or random.random() < 0.3
    ]
    step += [f"EACH SHOW({name}[i]);" for name in shown]
    step += ["EACH SHOW(ditems[i].value);"] * ("items" in names) + ["SHOW(rule_runs);"]
    if random.random() < 0.3:
        step = ["for (int step = 0; step < at_run_time(2); step++) {", *step, "}"]
    return "static APART void P_run(void) {\n  " + "\n  ".join(lines + step) + "\n}"


def _slope(names):
    """A first derivative that reads only a part of its gradient."""
    given = (f"enzyme_const, {n}" if n == "use" else f"enzyme_dup, {n}, d{n}" for n in names)
    return f"""double P_slope(const double *in) {{
  double x[4], w[4], v[4], u[4] = {{0}}, y[4] = {{0}}, dy[4] = {{1, 2, 3, 4}};
  double dx[4] = {{0}}, dw[4] = {{0}}, dv[4] = {{0}}, du[4] = {{0}};
  int use[4] = {{1, 0, 1, 0}};
  Item items[4], ditems[4] = {{0}}, copies[4] = {{0}}, dcopies[4] = {{0}};
  for (int i = 0; i < 4; i++) {{
    x[i] = in[i], w[i] = in[i + 4], v[i] = in[i] + in[i + 4];
    items[i].id = i + 1, items[i].value = in[i], items[i].bias = in[i + 4];
  }}
  __enzyme_autodiff(P_kernel, {", ".join(given)}, 4);
  return dx[0] + dx[1] + ditems[2].value;
}}"""


def _second_order():
    return """static APART void P_run(void) {
  double in[8] = {0.5, 1.5, 0.7, 1.1, 2, 3, 0.4, 0.9}, along[8] = {1, 0, 1, 0, 1, 2, 3, 4};
  SHOW(P_slope(in));
  SHOW(__enzyme_fwddiff(P_slope, enzyme_dup, in, along));
}"""
