"""Check shape programs, the evaluator and the kernels against real runs.

formulas    the evaluator against onnxruntime, on every ONNX operator that has a kernel
shapes      shape programs, interpreted and as compiled C, against recorded shapes and rejections
evaluator   the evaluator against onnxruntime, on every group of each model
kernels     `dimex run` at three recorded sizes of each model

All but the first take models, or folders of them, each beside its NAME.truth.json.gz:
{"assume": FACTS, "runs": [{"inputs", "shapes", "data"}], "rejected": [{"inputs", "data"}]}.
"""

import argparse
import ctypes
import gzip
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from tools.formula_models import SIZES, formula_models, uncovered_operators
from tools.probes import Probe, Record, first_difference, ops_with_formulas
from tools.reports import Report


def arrays_of(record: Record) -> dict[str, NDArray[Any]]:
    """The recorded values, with zeros that take no memory for contents that are not recorded."""
    data = record.get("data", {})
    return {
        name: np.reshape(data[name], shape) if name in data else np.broadcast_to(0, shape)
        for name, shape in {**record.get("shapes", {}), **record["inputs"]}.items()
    }


class Subject(Probe):
    """A model, and a probe that runs on it."""

    def __init__(self, build: Path, model: Path, truth: Record, counts: Counter[str]) -> None:
        self.build, self.model, self.truth, self.counts = build, model, truth, counts
        self.facts: list[str] = truth.get("assume", [])
        self.report = Report.infer(build / "dimex", model, self.facts)
        super().__init__(build, model, self.facts)

    def arguments(self, program: str, record: Record) -> list[int]:
        return self.arguments_from(program, arrays_of(record))

    def runs_by_size(self) -> list[Record]:
        return sorted(
            self.truth["runs"], key=lambda run: sum(a.size for a in arrays_of(run).values())
        )


def check_shapes(subject: Subject, folder: Path) -> Iterator[str]:
    (folder / "shapes.c").write_text(subject.about["c"])
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "shapes.c", "-o", "shapes.so"], cwd=folder, check=True)
    compiled = ctypes.CDLL(str(folder / "shapes.so")).shapes
    compiled.restype = ctypes.c_char_p
    results = (ctypes.c_int64 * sum(rank for _, rank in subject.about["values"]))()

    for record in subject.truth["runs"] + subject.truth.get("rejected", []):
        where, arrays = record["inputs"], arrays_of(record)
        if any(len(subject.report.values[n]["shape"]) != len(s) for n, s in where.items()):
            continue  # A program is given dims, so its caller checks ranks.
        arguments = subject.arguments("run", record)
        reply = subject.ask({"run": arguments})
        refusal = compiled((ctypes.c_int64 * len(arguments))(*arguments), results)
        if reply != (refusal.decode() if refusal else list(results)):
            yield f"the C differs from the interpreter at {where}"
        if "shapes" not in record:
            inputs = {
                name: np.broadcast_to(arrays[name].astype(dtype, copy=False), arrays[name].shape)
                for name in where
                if (dtype := subject.report.values[name]["dtype"])
            }
            subject.counts["rejected inputs"] += 1
            subject.counts["refused"] += bool(refusal)
            if not refusal and (fault := subject.report.fault(inputs)):
                yield f"accepts {where}, although {fault}"
        elif refusal:
            yield f"refuses {where}: {reply}"
        else:
            dims = iter(reply)
            shapes = {name: list(islice(dims, rank)) for name, rank in subject.about["values"]}
            for name, shape in record["shapes"].items():
                subject.counts["shapes" if name in shapes else "shapes that are not closed"] += 1
                if shapes.get(name, shape) != shape:
                    yield f"{name} is {shape} at {where}, not {shapes[name]}"


def run_onnxruntime(
    model: onnx.ModelProto, feeds: dict[str, NDArray[Any]], outputs: list[str]
) -> list[NDArray[Any]]:
    model.graph.ClearField("output")
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return list(onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds))


def copy_group(
    graph: onnx.GraphProto, producers: Mapping[str, onnx.NodeProto], group: Record, tag: str
) -> list[str]:
    """Adds the group's ops again, on inputs of their own. Sizes still come from the model."""
    made: set[str] = set()

    @cache
    def copied(name: str) -> str:
        if name in group["inputs"]:
            return tag + name
        if name not in producers or producers[name].op_type in ("Shape", "Size"):
            return name
        if producers[name].name and producers[name].name not in group["ops"]:
            return name
        operands = [copied(operand) for operand in producers[name].input]
        if operands == list(producers[name].input):
            return name
        if name not in made:  # A Split may have been copied for another of its results.
            node = graph.node.add()
            node.CopyFrom(producers[name])
            made.update(node.output)
            node.name, node.input[:], node.output[:] = "", operands, [tag + n for n in node.output]
        return tag + name

    return [copied(name) for name in group["outputs"]]


def compare_groups(subject: Subject, folder: Path, run: Record) -> Iterator[str]:
    subject.ask({"evaluate": subject.arguments("evaluate", run), "into": str(folder)})
    model, arrays = onnx.load(subject.model), arrays_of(run)
    producers = {name: node for node in model.graph.node for name in node.output}
    feeds = {n: arrays[n].astype(subject.report.values[n]["dtype"]) for n in run["inputs"]}
    weights = {w.name: onnx.numpy_helper.to_array(w) for w in model.graph.initializer}
    outputs, expected = [], []
    for number, group in enumerate(subject.about["plan"]["groups"]):
        tag = f"group {number} "
        for index, name in enumerate(group["inputs"]):
            like = weights[name] if name in weights else arrays[name]
            dtype = (
                like.dtype if name in weights else np.dtype(subject.report.values[name]["dtype"])
            )
            feeds[tag + name] = np.fromfile(folder / f"{number}.{index}", dtype).reshape(like.shape)
            kind = onnx.helper.np_dtype_to_tensor_dtype(dtype)
            model.graph.input.append(onnx.helper.make_tensor_value_info(tag + name, kind, None))
        for index, name in enumerate(copy_group(model.graph, producers, group, tag)):
            outputs.append(name)
            path = folder / f"{number}.{len(group['inputs']) + index}"
            expected.append(np.fromfile(path).reshape(-1, 2).T)
        subject.counts["groups"] += 1
    results = run_onnxruntime(model, feeds, outputs) if outputs else []
    for name, result, (values, slack) in zip(outputs, results, expected, strict=True):
        subject.counts["elements"] += result.size
        subject.counts["undecided"] += int(np.isinf(slack).sum())
        if difference := first_difference(name, result, values, slack):
            yield difference


def check_evaluator(subject: Subject, folder: Path) -> Iterator[str]:
    runs = subject.runs_by_size()
    return compare_groups(subject, folder, runs[len(runs) // 3])


def check_kernels(subject: Subject, _: Path) -> Iterator[str]:
    runs = subject.runs_by_size()
    for index in sorted({0, len(runs) // 3, 2 * len(runs) // 3}):
        arguments = subject.arguments("evaluate", runs[index])
        sizes = [
            f"--bind={parameter['symbol']}={size}"
            for parameter, size in zip(subject.about["evaluate"], arguments, strict=True)
            if parameter["symbol"]
        ]
        command = [str(subject.build / "dimex"), "run", str(subject.model), "--json", *sizes]
        command += [f"--assume={fact}" for fact in subject.facts]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if not done.stdout:
            yield f"{sizes}: exit status {done.returncode}: {done.stderr.strip()}"
        for group in json.loads(done.stdout)["groups"] if done.stdout else []:
            subject.counts.update(
                groups=1, elements=group["elements"], undecided=group["undecided"]
            )
            if group["problem"]:
                yield f"{sizes}: {group['outputs'][0]}: {group['problem']}"


def write_formula_models(folder: Path) -> Iterator[tuple[str, Path, Record]]:
    for call, model in formula_models():
        onnx.save(model, folder / "formula.onnx")
        inputs = {
            value.name: [SIZES.get(d.dim_param, 1) for d in value.type.tensor_type.shape.dim]
            for value in model.graph.input
        }
        yield call, folder / "formula.onnx", {"runs": [{"inputs": inputs}]}


def recorded_models(paths: list[Path]) -> Iterator[tuple[str, Path, Record]]:
    for path in paths:
        for model in sorted(path.rglob("*.onnx")) if path.is_dir() else [path]:
            with gzip.open(model.with_suffix(".truth.json.gz")) as truth:
                yield model.stem, model, json.load(truth)


def main() -> None:
    checks = {
        "formulas": check_evaluator,
        "shapes": check_shapes,
        "evaluator": check_evaluator,
        "kernels": check_kernels,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("check", choices=checks)
    parser.add_argument("models", type=Path, nargs="*")
    parser.add_argument("--build", type=Path, default=Path("build"))
    options = parser.parse_intermixed_args()
    of_formulas = options.check == "formulas"
    if of_formulas == bool(options.models):
        parser.error("every check but formulas takes models")

    counts: Counter[str] = Counter(models=0, faults=0)
    with tempfile.TemporaryDirectory() as scratch:
        models = (
            write_formula_models(Path(scratch)) if of_formulas else recorded_models(options.models)
        )
        for name, model, truth in models:
            subject = Subject(options.build, model, truth, counts)
            with subject.process, tempfile.TemporaryDirectory() as folder:
                faults = list(checks[options.check](subject, Path(folder)))
            if of_formulas and not subject.about["plan"]["groups"]:
                faults.append("it has no kernel")
            counts.update(models=1, faults=len(faults))
            for fault in faults[:5]:
                print(f"{name}: {fault}", flush=True)
    listed = ops_with_formulas(options.build, "onnx") if of_formulas else set()
    for operator in sorted(uncovered_operators(listed)):
        print(f"{operator}: no model here uses it")
        counts["faults"] += 1
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    sys.exit(bool(counts["faults"]) or not counts["models"])


if __name__ == "__main__":
    main()
