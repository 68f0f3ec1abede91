"""Drives the HTML report in Chromium. usage: page_test.py DIMEX [MODEL]..."""

import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnx
from onnx import TensorProto, helper
from playwright.sync_api import expect, sync_playwright

EXAMPLE = Path(__file__).parents[2] / "examples" / "encoder.onnx"
HOSTILE = "</script><img src=x onerror=alert(1)>"
CONTROLS = "\u202e\u009b"


def open_report(page, dimex, model, folder):
    report = folder / "report.html"
    subprocess.run([dimex, "report", model, "-o", report], check=True)
    page.goto(report.as_uri())


def type_sizes(page, **sizes):
    for name, size in sizes.items():
        page.fill(f"input[name={name}]", str(size))


def check_example(page):
    type_sizes(page, batch=2, height=32, width=16)
    expect(page.locator("#interface")).to_contain_text("[2, 32, 8]")
    expect(page.locator("#verdict")).to_have_text("runs.")
    expect(page.locator("#memory")).to_contain_text("KiB")
    type_sizes(page, height=2)
    expect(page.locator("#verdict")).to_contain_text("fails: /patches/Conv")
    expect(page.locator("#contract .bad")).to_have_count(1)
    type_sizes(page, height=32, batch=0)
    expect(page.locator("#verdict")).to_have_text("unknown: the analysis assumes batch >= 1.")
    page.fill("#search", "matmul")
    expect(page.locator("#values .row")).to_have_count(2)


def check_drawings(page):
    type_sizes(page, batch=2, height=32, width=16)
    expect(page.locator("#plot")).to_contain_text("FLOPs: 114.7 kFLOP at 32")
    expect(page.locator("#plot .curve")).to_have_count(2)
    page.select_option("#plot-x", "batch")
    expect(page.locator("#plot-note")).to_contain_text("At height = 32, width = 16.")

    page.fill("#map-end", "120")  # No tick of the map before has this number.
    expect(page.locator("#map")).to_contain_text("120")
    box = page.locator("#map").bounding_box()
    for across, down, outcome in [(0.2, 0.8, "runs"), (0.9, 0.1, "fails")]:
        position = {"x": box["width"] * across, "y": box["height"] * down}
        page.locator(f"#map .{outcome}").wait_for()
        under = "([x, y]) => document.querySelector('#map .%s').isPointInFill(new DOMPoint(x, y))"
        assert page.evaluate(under % outcome, list(position.values()))
        page.locator("#map").click(position=position)
        expect(page.locator("#verdict")).to_contain_text(outcome)

    type_sizes(page, height=32, width=16)
    page.locator("#interface .row", has_text="image").click()
    expect(page.locator("#neighbours .chosen")).to_contain_text("[2, 3, 32, 16]")
    page.locator("#neighbours .node", has_text="Conv").first.click()
    expect(page.locator("#neighbours .chosen .shape")).to_contain_text("[2, 8, 8, 4]")
    expect(page.locator("#neighbours")).to_contain_text("float32[8, 3, 4, 4]")


def write_branching_model(path, last_op):
    """Looks `ids` up in a table, and adds `bias` only if `flag` is set."""

    def branch(op, *operands):
        node = helper.make_node(op, operands, [f"inner_{op}"])
        return helper.make_graph([node], op, [], [onnx.ValueInfoProto(name=node.output[0])])

    branches = {"then_branch": branch("Add", "rows", "bias"), "else_branch": branch("Neg", "rows")}
    nodes = [
        helper.make_node("Gather", ["table", "ids"], ["rows"]),
        helper.make_node("If", ["flag"], ["chosen"], **branches),
        helper.make_node(last_op, ["chosen"], ["y"], name="last"),
    ]
    inputs = [
        helper.make_tensor_value_info("ids", TensorProto.INT64, ["n"]),
        helper.make_tensor_value_info("table", TensorProto.FLOAT, [50]),
        helper.make_tensor_value_info("bias", TensorProto.FLOAT, [6]),
        helper.make_tensor_value_info("flag", TensorProto.BOOL, []),
    ]
    graph = helper.make_graph(nodes, "branching", inputs, [onnx.ValueInfoProto(name="y")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)]), path)


def check_branching_model(page, verdict):
    expect(page.locator("#contents")).to_contain_text("-50 <= ids < 50")
    type_sizes(page, n=4)
    expect(page.locator("#verdict")).to_contain_text("Type sizes")
    page.select_option("select[name=flag]", "true")
    expect(page.locator("#verdict")).to_contain_text("fails: Add->inner_Add broadcasts")
    page.select_option("select[name=flag]", "false")
    expect(page.locator("#verdict")).to_have_text(verdict)
    rows = page.locator("#values .row")
    expect(rows.filter(has_text="then_branch")).to_contain_text("if flag == 1not taken")
    expect(rows.filter(has_text="inner_Neg")).to_contain_text("float32[n][4]")
    rows.filter(has_text="inner_Neg").click()
    expect(page.locator("#neighbours .type")).to_contain_text(["input", "Gather", "Neg"])
    expect(page.locator("#map")).to_be_hidden()
    plot = expect(page.locator("#plot"))
    plot.to_contain_text("FLOPs")
    (plot.to_contain_text if "no rule" in verdict else plot.not_to_contain_text)("at least")


def write_long_model(path):
    names = [HOSTILE + CONTROLS, *(f"v{i}" for i in range(20_000))]
    nodes = [helper.make_node("Transpose", [a], [b]) for a, b in itertools.pairwise(names)]
    x = helper.make_tensor_value_info(names[0], TensorProto.FLOAT, ["constructor", "__proto__"])
    y = helper.make_tensor_value_info(names[-1], TensorProto.FLOAT, None)
    onnx.save(helper.make_model(helper.make_graph(nodes, "long", [x], [y])), path)


def check_long_model(page):
    expect(page.locator("#interface")).to_contain_text(HOSTILE + r"\xe2\x80\xae\xc2\x9b")
    page.locator("#interface .row").first.click()
    expect(page.locator("#neighbours .chosen title")).to_contain_text(HOSTILE + r"\xe2\x80\xae")
    expect(page.locator("img")).to_have_count(0)
    type_sizes(page, constructor=3, __proto__=5)
    page.locator("#values").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(page.locator("#values .row").last).to_contain_text("v19999")
    expect(page.locator("#values .row").last).to_contain_text("[3, 5]")
    assert page.locator("#values .row").count() <= 40


def check_arithmetic(page):
    """The page reads expressions as Python does."""
    texts = [
        "-(a // 4)*b + (a - 9) % 4",
        "a - 2*b**2 if a % 2 == 1 and b != 3 else min(a, b, 2)",
        "-a**2 // b",
        "a <= 2 or a >= 9 and b == 1",
    ]
    for a, b in [(1, 1), (7, 3), (9, 2), (-5, 4)]:
        page.evaluate(f"given.set('a', {a}n); given.set('b', {b}n)")
        for text in texts:
            assert int(page.evaluate(f"String(compute({json.dumps(text)}))")) == eval(text), text


def main():
    dimex = sys.argv[1]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        open_report(page, dimex, EXAMPLE, folder)
        check_example(page)
        check_drawings(page)
        check_arithmetic(page)
        for last_op, verdict in [
            ("Relu", "runs, given valid contents."),
            ("Mystery", "unknown: last (Mystery) has no rule."),
        ]:
            write_branching_model(folder / "branching.onnx", last_op)
            open_report(page, dimex, folder / "branching.onnx", folder)
            check_branching_model(page, verdict)
        write_long_model(folder / "long.onnx")
        open_report(page, dimex, folder / "long.onnx", folder)
        check_long_model(page)
        for model in sys.argv[2:]:
            open_report(page, dimex, model, folder)
            start = time.perf_counter()
            page.reload()
            typing = page.evaluate(
                "{ const t = performance.now(); update(); search(); drawCharts();"
                " performance.now() - t }"
            )
            print(
                f"{model}: loads in {time.perf_counter() - start:.2f} s, answers in {typing:.0f} ms"
            )
        assert not errors, errors
    print("the page works")


if __name__ == "__main__":
    main()
