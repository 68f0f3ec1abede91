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


def write_long_model(path):
    names = [HOSTILE + CONTROLS, *(f"v{i}" for i in range(20_000))]
    nodes = [helper.make_node("Transpose", [a], [b]) for a, b in itertools.pairwise(names)]
    x = helper.make_tensor_value_info(names[0], TensorProto.FLOAT, ["constructor", "__proto__"])
    y = helper.make_tensor_value_info(names[-1], TensorProto.FLOAT, None)
    onnx.save(helper.make_model(helper.make_graph(nodes, "long", [x], [y])), path)


def check_long_model(page):
    expect(page.locator("#interface")).to_contain_text(HOSTILE + r"\xe2\x80\xae\xc2\x9b")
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
                "{ const t = performance.now(); update(); search(); performance.now() - t }"
            )
            print(
                f"{model}: loads in {time.perf_counter() - start:.2f} s, answers in {typing:.0f} ms"
            )
        assert not errors, errors
    print("the page works")


if __name__ == "__main__":
    main()
