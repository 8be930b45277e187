"""A loop over an array reaches the fields around it only if it can. The labels are a model's.

Each body is C, and sums what it reads from `a`: four elements, with one more on each side.
"""

import pytest

import pydatalog_ir
from tests.tools import compiled

PRELUDE = """
#define APART __attribute__((noinline)) static
APART double *at(double *a, long i) { return a + i; }
APART double *second(double *a) { return at(a, 1); }
APART double *nested(double *a, int i) { return at(second(a - 1), i); }
APART double *cell(double *a, int i, int j) { return at(a, i * 2 + j); }
APART double *either(double *a, int n) { if (n > 2) return a; return a + (n ? 4 : 0); }
APART int onward(unsigned char n) { return n; }
APART int back(int n) { return n > 2 ? 0 : -1; }
APART double span(double *p, double *end) { double s = 0; while (p != end) s += *p++; return s; }
APART double forward(double *p, double *end) { return 2 * span(p, end); }
APART double longer(double *p, double *end) { return 2 * span(p, end + 1); }
APART double first(double *a, int n) {
  double s = 0;
  for (int i = 0; i < n; i++) s += a[i];
  return s;
}
APART double element(double *a, int i) { return a[i]; }
"""
PROGRAM = """
APART double body(double *a, int n) { double s = 0; %s return s; }
double f(double before, double within, double after, int n) {
  double all[6] = {before, within, within, within, within, after};
  return body(all + 1, n);
}
"""
# What each body reads besides the array: "<" is the field before it and ">" the one after.
BODIES = {
    "for (int i = 0; i < 4; i++) s += a[i];": "",
    "for (int i = 0; i <= 3; i++) s += a[i];": "",
    "for (int i = 0; 4 > i; i++) s += a[i];": "",
    "for (int i = 0; i != 4; i++) s += a[i];": "",
    "for (int i = 0; i < 4ul; i++) s += a[i];": "",
    "for (unsigned i = 0; i < 4; i++) s += a[i];": "",
    "for (int i = 3; i >= 0; i--) s += a[i];": "",
    "for (int i = 4; i > 0; i -= 1) s += a[i - 1];": "",
    "for (int i = 0; i < 5; i += 3) s += a[i];": "",
    "for (int i = 0; i < 4; i++) if (i != n) s += a[i];": "",
    "for (int i = 0; i < 4; i++) for (int j = 0; j < 3; j++) s += ((float *)a)[i + j * 2];": "",
    "for (int i = 0; i < 4; i++) s += ((float *)a + 1)[i << 1];": "",
    "for (double *p = a; p < a + 4; p++) s += *p;": "",
    "for (double *p = a + 3; p != a - 1; p--) s += *p;": "",
    "double c[3] = {a[-1], a[0], a[4]}; for (double *p = c + 1; p < c + 2; p++) s += *p;": "",
    "s = a[n & 3];": "",
    "s = a[(unsigned)n % 3];": "",
    "s = *at(a, 3) + *nested(a, 3);": "",
    "for (int i = 0; i < 4; i++) s += *at(a, i) * *nested(a, i);": "",
    "s = span(a, a + 4) * span(a, a + 2);": "",
    "for (int i = 0; i < 4; i++) s += *second(a - 1 + i) * first(a + i, 1);": "",
    "for (int j = 0; j < 4; j++) s += *cell(a, 0, j) * *cell(a, n & 1, j & 1);": "",
    "s = forward(a, a + 4);": "",
    "s = first(a, 4) * first(a, 3);": "",
    "for (int i = 0; i < 4; i++) s += element(a, i);": "",
    # One element too far.
    "for (int i = 0; i <= 4; i++) s += a[i];": ">",
    "for (int i = 0; i < 4; i++) s += a[i + 1];": ">",
    "for (int i = 0; i < 4; i++) s += (a + i)[1];": ">",
    "for (int i = 0; i < 5; i += 2) s += a[i];": ">",
    "for (int i = -1; i < 4; i++) s += a[i];": "<",
    "for (int i = 3; i >= -1; i--) s += a[i];": "<",
    "for (int i = 0; i < 4; i++) s += a[2 - i];": "<",
    "int i = 0; while (i < 4) s += a[++i];": ">",
    "int i = 0; do s += a[i]; while (i++ < 4);": ">",
    "s = *at(a, 4) + a[0];": ">",
    "s = *nested(a, -1) + a[0];": "<",
    "for (int i = 0; i < 4; i++) s += first(a + i, 2);": ">",
    "s = *cell(a, n & 1, 2);": ">",
    "s = *cell(a, n & 1, n & 2);": ">",
    "s = a[n > 2 ? onward(n) : 2];": ">",
    "s = span(a, a + 4) * span(a + 1, a + 5);": ">",
    "s = first(a, 4) * first(a, 5);": ">",
    # No end is known on one side.
    "for (int i = 0; i < n; i++) s += a[i];": ">",
    "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) s += a[i * j + 1];": ">",
    "s = first(a, 4) * first(a, n);": ">",
    "s = first(a, 4) * first(a, onward(n));": ">",
    "s = a[n > 2 ? 0 : 4];": ">",
    "s = a[onward(n)];": ">",
    "s = a[(unsigned)n % (unsigned)(n + 7)];": ">",
    "s = element(a, 1) * element(a, onward(n));": ">",
    "for (int i = 0; i < 4; i++) s += a[i + onward(n)];": ">",
    "for (int i = 0; i != 3; i += 2) { s += a[i]; if (i > n) break; }": ">",
    "int i = 0; do { s += a[i]; if (i > n) break; } while (++i != 0);": ">",
    "for (int i = 2; i != 1; i++) { s += a[i]; if (i > n) break; }": ">",
    "for (long i = 0; i < 4; i++) { if (n > 2) i++; s += a[i]; }": ">",
    "int i = 0; for (; i < 4; i++) { if (i == n) break; } s = a[i];": ">",
    # Or on either.
    "s = a[n];": "<>",
    "s = *at(a, n);": "<>",
    "s = *either(a, n) * a[-1];": "<>",
    "for (int i = n; i < 4; i++) s += a[i] * a[i + 1];": "<>",
    "for (int i = 0; i < 4; i++) s += ((double(*)[1])a)[i][n];": "<>",
    "for (int i = 0; i < 4; i++) { int j = i; if (n > 2) j = n - 4; s += a[j]; }": "<>",
    "s = a[back(n)] * a[4];": "<>",
    "s = element(a, 4) * element(a, -1);": "<>",
    "s = longer(a, a + 4) * a[-1];": "<>",
    "s = span(a - n, a + 5);": "<>",
}
LEVELS = {"-O0": ["-O0"], "-O2": ["-O2", "-fno-unroll-loops", "-fno-vectorize"]}


def module(body, level, folder):
    source = folder / "body.c"
    source.write_text(PRELUDE + PROGRAM % body)
    return compiled(source, folder, *LEVELS[level])


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("body", BODIES)
def test_what_is_reached(body, level, tmp_path):
    path = module(body, level, tmp_path)

    for engine in ("embedded", "imperative"):
        (site,) = pydatalog_ir.analyze(path, function="f", engine=engine).sites
        before, within, after = (slot.after == "active" for slot in site.args[:3])
        assert within
        assert "<" * before + ">" * after == BODIES[body]
