"""The page that `analyze report` writes, in a real browser."""

import re
import shutil

import pytest

from tests.explaining import (
    CASES,
    COMPILED,
    MODULES,
    chain,
    forward_site,
    need_importer,
    run,
    saved,
)
from tests.tools import LONG, TESTS, compiled, tool

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of a module. It must log no error and ask for nothing but itself."""
    page, events = browser.new_page(), []
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("console", lambda message: events.append(message.text))
    page.on("request", lambda request: events.append(request.url))
    output = tmp_path / "report.html"

    def load(module, *options):
        run("report", "-o", output, module, *options)
        page.goto(output.as_uri())
        return page

    yield load
    page.close()
    assert set(events) == {output.as_uri()}


def places(page):
    return page.locator("#steps .place").all_inner_texts()


def value(page, name):
    return page.locator("#code .value").get_by_text(name, exact=True).first


@pytest.mark.parametrize("path", MODULES[:: 1 if LONG else 12], ids=lambda path: path.name)
def test_the_listing_picks_out_every_value(visit, path):
    need_importer(path)
    unmentioned = """data.values.filter((value) => !data.rows.some((_, at) => at >= value[1]
        && mentions(at, IR).some(([, own]) => `${data.values[own]}` === `${value}`)))"""
    page = visit(path)
    assert page.evaluate("data.values.length")
    assert [value for value in page.evaluate(unmentioned) if not re.search("%_|#", value[0])] == []


def test_regions_on_one_line_may_reuse_a_name(visit, tmp_path):
    arms = ("%t = arith.mulf %x, %x : f64", "%t = arith.constant 1.0 : f64")
    regions = " else ".join(f"{{ {arm} scf.yield %t : f64 }}" for arm in arms)
    text = f"""func.func @f(%x: f64, %c: i1) -> f64 {{
      %r = scf.if %c -> f64 {regions}
      return %r : f64
    }}"""
    page = visit(saved(tmp_path, text), "--function", "f")
    found = page.locator("#code .value").get_by_text("%t", exact=True).all()
    states = [each.get_attribute("class").split()[1] for each in found]
    assert states == ["active", "active", "useful", "useful"]


def test_colours_and_a_values_path(visit):
    page = visit(CASES / "call-helper-two-contexts.mlir")
    states = {name: value(page, name).get_attribute("class") for name in ("%a", "%b", "%k")}
    assert states == {"%a": "value active", "%b": "value varied", "%k": "value useful"}
    value(page, "%a").click()
    assert page.inner_text("#headline").startswith("%a is active")
    assert places(page) == ["9", "10", "5", "6", "10", "13"]
    assert page.locator(".row.lit").count() == 5


def test_a_value_of_a_cloned_function_is_active_if_it_is_in_any_copy(visit):
    page = visit(CASES / "rule-targets-by-caller.mlir")
    assert value(page, "%once").get_attribute("class") == "value active"


def test_slots_warnings_and_graph(visit):
    page = visit(CASES / "pitfall-blas-operand-const-or-dup.mlir")
    page.locator(".slot", has_text="%probe").click()
    assert "only compared" in page.inner_text("#headline")
    page.locator(".warning").click()
    assert places(page) == ["17"]
    edges = [edge.get_attribute("aria-label") for edge in page.locator(".edge").all()]
    assert sorted(edges) == [
        "%preset reaches ret0, but one of them is const",
        "%tuned reaches ret0",
    ]
    page.locator(".edge.marked").press("Enter")
    assert places(page) == ["8", "18", "19"]


def test_keyboard_alone(visit):
    page = visit(COMPILED / "nbody-energy.mlir")
    for key in (*["Tab"] * 5, "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#headline").startswith("s (arg0) of @energy stays dup")
    for key in ("Escape", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert page.inner_text("#headline").startswith("o (arg1) of @energy can be const")
    page.keyboard.type("/dx\n")
    assert page.inner_text("#headline").startswith("dx is active")
    assert "double dx = s->x[i] - s->x[j];" in page.inner_text("#steps")


def test_sites_of_a_split_file(visit, tmp_path):
    text = f"{chain(2)}// -----\n{(CASES / 'memory-overwrite-kills.mlir').read_text()}"
    page = visit(saved(tmp_path, text), "--split-input-file")
    assert value(page, "%v1").get_attribute("class") == "value active"
    page.select_option("#sites", index=1)
    assert value(page, "%y").get_attribute("class") == "value varied"
    value(page, "%y").click()
    assert "memref.store %x" in page.locator(".row.lit").last.inner_text()


def test_light_and_dark(visit):
    page = visit(CASES / "scalar-rounded.mlir")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.click("#theme")
    assert page.evaluate(background) == light


def test_text_stays_text(visit, tmp_path):
    markup = "</script><!--<script><b id=made>$data&amp;</b>"
    text = f"""// {markup} \U0001f600
    func.func private @"{markup}"(f64) -> f64
    func.func @f(%x: f64 loc("{markup}")) -> f64 {{
      %r = func.call @"{markup}"(%x) : (f64) -> f64
      return %r : f64
    }}""" + forward_site("@f", "dup f64")
    page = visit(saved(tmp_path, text, "<i>.mlir"))
    page.locator(".slot").first.click()
    for part in ("#code", "#slots", "#warnings", "#headline", "#remarks"):
        assert markup in page.inner_text(part)
    assert page.locator("#made, i").count() == 0


def test_no_site(visit, tmp_path):
    assert "--function" in visit(saved(tmp_path, "")).inner_text("#summary")


def test_a_large_module_draws_only_what_is_in_sight(visit, tmp_path):
    page = visit(saved(tmp_path, chain(20_000)))
    page.keyboard.type("/%v15000\n")
    assert page.inner_text("#headline").startswith("%v15000 is active")
    assert value(page, "%v15000").is_visible()
    assert page.inner_text(".fold") == "... 19,802 more lines"
    assert page.evaluate("document.querySelectorAll('*').length") < 2000


PROGRAM = """#include <vector>
extern int enzyme_dup, enzyme_const, enzyme_out;
void __enzyme_autodiff(void *, ...);
namespace model {
double objective(std::vector<double> &data, double *size) {
  std::vector<double> kept(data);
  double total = kept[0] * kept[1];
  return total > *size ? total : 0;
}
void smooth(double *height, double *work) {
  double half = *height / 2;
  *work = half;
}
}
void gradients(std::vector<double> &x, std::vector<double> &dx, double *a, double *da) {
  __enzyme_autodiff((void *)model::objective, enzyme_dup, &x, &dx, enzyme_dup, a, da);
  __enzyme_autodiff((void *)model::smooth, enzyme_dup, a, da, enzyme_const, x.data());
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Its module is far from its source, which only the debug info leads to."""
    source = tmp_path_factory.mktemp("a-long-folder-name-" * 4) / "fit.cpp"
    source.write_text(PROGRAM)
    return compiled(source, tmp_path_factory.mktemp("build"), "-g")


def find(page, query):
    page.fill("#find", query)
    page.press("#find", "Enter")
    return page.inner_text(".row.here")


def test_it_opens_on_the_source_and_the_ir_is_one_step_away(visit, program):
    page = visit(program)
    assert "double objective(std::vector<double> &data" in page.inner_text(".row.here")
    assert "__enzyme_autodiff((void *)model::objective" in page.inner_text("#call")
    assert "change enzyme_dup to enzyme_const and drop its shadow" in page.inner_text("#help")
    value(page, "size").click()
    assert "only compared" in page.inner_text("#headline")
    page.click("#sheets")
    assert "define " in page.inner_text(".row.here")
    assert "dbg." not in page.inner_text("#code")


def test_after_back_the_box_and_the_verdicts_agree(visit, program):
    page = visit(program)
    page.select_option("#sites", index=1)
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(100)
    name = {"objective": "data", "smooth": "height"}[
        re.search(r"::(\w+)", page.input_value("#sites"))[1]
    ]
    assert page.inner_text(".slot .name") == name


def test_a_value_that_the_site_never_runs_has_no_verdict(visit, program):
    page = visit(program)
    value(page, "half").click()
    assert "never runs it" in page.inner_text("#headline")


def test_a_warning_switches_to_its_site(visit, program):
    page = visit(program)
    page.locator(".warning", has_text="active-into-const").click()
    assert "model::smooth" in page.input_value("#sites")
    assert page.inner_text(".slot .name") == "height"
    assert "*work = half;" in page.inner_text(".row.here")


def test_find(visit, program):
    page = visit(program)
    find(page, "no such text")
    assert page.inner_text("#headline") == "Nothing matches no such text"
    assert "kept[0] * kept[1]" in find(page, "fit.cpp:7")
    assert "Nothing" not in page.inner_text("#headline")
    assert "model::objective" in find(page, "model::objective")
    assert "stl_vector.h:" in find(page, "stl_vector.h")
    find(page, "size")  # The library has that word too, and earlier in the IR.
    assert page.inner_text("#headline").startswith("size (arg1)")


@pytest.mark.parametrize("width", [600, 1280])
def test_an_answer_is_in_sight_with_its_places(visit, program, width):
    page = visit(program)
    page.set_viewport_size({"width": width, "height": 720})
    page.locator(".slot").first.click()
    assert 0 < page.locator("#headline").bounding_box()["y"] < 700
    cut = """cells => cells.filter(
        c => c.scrollWidth > c.clientWidth + 1 || c.getBoundingClientRect().right > innerWidth)"""
    assert places(page)
    assert page.locator(".step span").evaluate_all(cut) == []


def test_the_page_explains_its_words(visit):
    terms = visit(CASES / "scalar-rounded.mlir").locator("#terms b").all_inner_texts()
    assert {"slot", "dup", "dashed edge"} <= set(terms)


def states(page, name):
    """Of each mention of a variable in sight, by its line."""
    script = """(name) => [...document.querySelectorAll("#code .value")]
        .filter((each) => each.textContent === name)
        .map((each) => [Number(each.parentNode.firstChild.textContent), each.classList[1]])"""
    return dict(page.evaluate(script, name))


SOURCE = """extern int enzyme_dup, enzyme_const;
void __enzyme_autodiff(void *, ...);
static double sq(int n, const double *x) {
  double r = 0; /* r is the sum, and x
  the vector */
  for (int i = 0; i < n; i++) r += x[i] * x[i];
  return r;
}
double loss(int n, const double *x,
            const double *w) {
  double Reach = w[1] * 2;
  return x[0] * sq(n, w) * Reach;
}
void grad(int n, double *x, double *w, double *dw) {
  __enzyme_autodiff(loss, n, enzyme_const, x, enzyme_dup, w, dw);
}
void other(double *in, double *out) { *out = *in * *in; }
double unseeded(double v) {
  double dv = 0, out, seed = 0;
  __enzyme_autodiff(other, &v, &dv, &out, &seed);
  return dv;
}
"""


@pytest.fixture
def source(tmp_path):
    tool("clang")
    (folder := tmp_path / "a long folder").mkdir()
    (folder / "loss.c").write_text(SOURCE)
    return folder / "loss.c"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_variable_gets_its_own_verdict(visit, source, level):
    page = visit(source, "--", level)
    assert {line: states(page, "x")[line] for line in (6, 12)} == {6: "shadowed", 12: "const"}
    assert states(page, "Reach") == {11: "active", 12: "active"}
    assert 4 not in states(page, "x") and 5 not in states(page, "x")
    assert page.locator("#code .row").nth(4).locator(".value").count() <= 1
    said = run("why", source, "Reach", "--site", "0", "--", level)
    assert "Reach is active: it depends on w" in said


def test_a_warning_is_counted_comes_first_and_is_reached_from_the_gutter(visit, source):
    page = visit(source)
    assert page.locator("#summary").inner_text().startswith("1 warning.")
    assert page.locator(".warning").bounding_box()["y"] < page.locator("#sites").bounding_box()["y"]
    page.locator("#code").evaluate("(code) => code.scrollTop = 1e4")
    page.locator(".row.warned .number").click()
    assert "the seed in the shadow of out is zero" in page.locator("#headline").inner_text()
    assert page.locator("#sites").evaluate("(box) => box.selectedIndex") == 1


def test_a_step_leads_to_its_own_line_in_a_narrow_window(visit, source):
    page = visit(source)
    page.set_viewport_size({"width": 600, "height": 700})
    assert page.locator("#shown").inner_text().endswith("a long folder/loss.c")
    page.locator(".slot").nth(2).click()
    assert places(page)[0] == "loss.c:10"
    page.locator(".step").first.click()
    here = page.locator(".row.here")
    assert here.locator(".number").inner_text() == "10"
    assert 0 <= here.bounding_box()["y"] < page.locator("#answer").bounding_box()["y"]


def test_find_ignores_case_and_starts_anew_at_another_site(visit, source):
    page = visit(source)
    page.fill("#find", "reach")
    page.press("#find", "Enter")
    assert page.locator("#headline").inner_text().startswith("Reach is active")
    page.select_option("#sites", index=1)
    page.press("#find", "Enter")
    assert page.evaluate("search.next") == 1


def test_a_tuning_item_switches_to_its_site(visit, source):
    page = visit(source, "--tune")
    page.locator(".item").last.click()
    assert page.locator("#sites").evaluate("(box) => box.selectedIndex") == 1


def test_inactive_parts_are_under_their_slot(visit):
    tool("clang")
    page = visit(TESTS / "mistakes" / "parameters-without-a-gradient.c")
    assert page.locator(".slot .part").first.inner_text() == "params[1] is inactive: only compared"
