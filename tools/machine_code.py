"""Compile the benchmark's CUDA kernels, and hold their machine code to what a fast kernel needs.

NVRTC compiles each variant as dimex would, with the report of `ptxas -v`, and nvdisasm reads the
result. The columns are:

regs      a thread's registers
spills    bytes that it stores to local memory; must be 0
128-bit   its 16-byte loads and stores, of those that a vector variant must have
waits     how often it waits for loads of its inputs, of the times that it must: once for each
          sweep over them. More means that some load was issued only after another's first use.
per elem  instructions for each element: at most 30 in the 16-bit vector variants of softmax
          and bias-GELU that have 32-bit indices, `ragged` aside

The last three are counted along the longest path through the kernel, which goes once through each
loop and does not enter the slow path of a division. The exit status is 1 if anything misses.
"""

import argparse
import ctypes
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MOST_PER_ELEMENT = 30
COUNTED_GRAPHS = ("bias_gelu", "masked_softmax")

# The sweeps of a graph over its inputs, by tiling, where there is more than one. A held row of 32
# elements to a thread leaves no registers for a norm's weights until its sums are done.
SWEEPS = {
    "masked_softmax": {"streamed": 2},
    "add_layernorm": {"held32": 2, "streamed": 2},
    "rmsnorm": {"held32": 2, "streamed": 2},
}


@dataclass(frozen=True)
class Kernel:
    graph: str
    inputs: str
    output: str
    dtype: str
    variant: str
    items: int
    source: str

    @property
    def tiling(self) -> str:
        return self.variant.split("/")[0]

    @property
    def sweeps(self) -> int:
        return SWEEPS.get(self.graph, {}).get(self.tiling, 1)

    def needed_vectors(self) -> int:
        """Each matrix moves by vectors, as does a row of weights if rows are whole vectors."""
        if "vector" not in self.variant:
            return 0
        moved = self.inputs.count("m") + (self.output == "m")
        if self.graph == "transpose" and self.tiling != "transposed":
            moved -= 1  # An axis is too short to be loaded along.
        if self.tiling != "ragged":
            moved += self.inputs.count("v")
        if self.tiling == "streamed":
            moved += self.inputs.count("m") + (self.graph == "masked_softmax")
        return moved * self.items * (4 if self.dtype == "float32" else 2) // 16

    def is_counted(self) -> bool:
        is_usual = self.variant.endswith("vector") and self.tiling != "ragged"
        return is_usual and self.graph in COUNTED_GRAPHS and self.dtype != "float32"


@dataclass(frozen=True)
class Instruction:
    is_guarded: bool
    opcode: str
    operands: str

    def registers(self) -> list[int]:
        return [int(number) for number in re.findall(r"\bR(\d+)", self.operands)]

    def loads_input(self) -> bool:
        return self.opcode.startswith("LDG") and "CONSTANT" in self.opcode


def compile_kernel(nvrtc: ctypes.CDLL, source: str, target: str) -> tuple[bytes, str]:
    """The machine code, and the log."""
    program = ctypes.c_void_p()
    options = [
        f"--gpu-architecture={target}",
        "--ptxas-options=-v",
        "--disable-warnings",
        "--no-cache",
    ]
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"fused.cu", 0, None, None)
    error = nvrtc.nvrtcCompileProgram(
        program, len(options), (ctypes.c_char_p * len(options))(*map(str.encode, options))
    )

    def result(name: str) -> bytes:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size))
        content = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{name}")(program, content)
        return content.raw

    log = result("ProgramLog").decode()
    if error:
        sys.exit(f"NVRTC cannot compile for {target}:\n{log}")
    image = result("CUBIN")
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return image, log


def longest_path(listing: str) -> list[Instruction]:
    """From the entry to an exit, by forward branches only, and not into a trap."""
    code: list[Instruction] = []
    labels: dict[str, int] = {}
    for line in listing.splitlines():
        if label := re.match(r"(\.L\w+):", line):
            labels[label[1]] = len(code)
        elif found := re.match(r"\s*/\*[0-9a-f]+\*/\s+(@\S+\s+)?([A-Z][\w.]*)\s*([^;]*);", line):
            code.append(Instruction(bool(found[1]), found[2], found[3]))
    lengths = [0] * (len(code) + 1)
    following = [len(code)] * len(code)
    for at, instruction in reversed(list(enumerate(code))):
        successors = [at + 1]
        target = re.search(r"\.L\w+", instruction.operands)
        if instruction.opcode.startswith("BRA") and target and labels[target[0]] > at:
            may_fall = instruction.is_guarded or "," in instruction.operands
            successors = [labels[target[0]], *successors[:may_fall]]
            if instruction.opcode.startswith("BRA.DIV"):  # Taken only by a warp that has diverged.
                successors = [at + 1]
        elif instruction.opcode.startswith(("EXIT", "RET")):
            successors = [len(code), *successors[: instruction.is_guarded]]
        following[at] = max(successors, key=lambda successor: lengths[successor])
        traps = instruction.opcode.startswith("BPT") and not instruction.is_guarded
        lengths[at] = -len(code) if traps else 1 + lengths[following[at]]
    path, at = [], 0
    while at < len(code):
        path.append(code[at])
        at = following[at]
    return path


def count_waits(path: list[Instruction]) -> int:
    """A first use of a load is taken to wait for all that are in flight."""
    waits = 0
    in_flight: set[int] = set()
    for instruction in path:
        registers = instruction.registers()
        if in_flight.intersection(registers):
            waits += 1
            in_flight.clear()
        if instruction.loads_input():
            words = 4 if ".128" in instruction.opcode else 2 if ".64" in instruction.opcode else 1
            in_flight.update(range(registers[0], registers[0] + words))
    return waits


def judge(kernel: Kernel, log: str, listing: str) -> tuple[str, list[str]]:
    """The figures of a row of the table, and the names of those that miss."""
    registers = int(re.findall(r"Used (\d+) registers", log)[0])
    spills = max(map(int, re.findall(r"(\d+) bytes (?:spill stores|stack frame)", log)))
    path = longest_path(listing)
    vectors = sum(i.opcode.startswith(("LDG", "STG")) and ".128" in i.opcode for i in path)
    waits, per_element = count_waits(path), len(path) / kernel.items
    misses = {
        "spills": spills > 0,
        "128-bit": vectors < kernel.needed_vectors(),
        "waits": not 0 < waits <= kernel.sweeps,
        "per elem": kernel.is_counted() and per_element > MOST_PER_ELEMENT,
    }
    figures = (
        f"{registers:4} {spills:7} {vectors:5}/{kernel.needed_vectors():<2} "
        f"{waits:4}/{kernel.sweeps} {per_element:9.1f}"
    )
    return figures, [name for name, is_missed in misses.items() if is_missed]


def sample(kernels: list[Kernel], targets: list[str], every: int) -> Iterator[tuple[Kernel, str]]:
    """Counts within each kind of variant, so that none is left out."""
    for number, variant in enumerate(dict.fromkeys(kernel.variant for kernel in kernels)):
        cases = [(k, target) for k in kernels if k.variant == variant for target in targets]
        yield from cases[number % min(every, len(cases)) :: every]


def find_disassembler() -> str:
    """On the PATH, or from the wheel nvidia-cuda-nvdisasm."""
    in_wheels = [path for folder in sys.path for path in Path(folder).glob("nvidia/*/bin/nvdisasm")]
    found = shutil.which("nvdisasm") or next(map(str, in_wheels), None)
    return found or sys.exit("nvdisasm is missing: pip install nvidia-cuda-nvdisasm")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--targets", nargs="+", default=["sm_80", "sm_90"])
    parser.add_argument("--only", default="", help="a pattern for 'GRAPH DTYPE VARIANT'")
    parser.add_argument("--every", type=int, default=1, help="take every Nth of each variant")
    parser.add_argument("--keep", type=Path, help="a folder for the sources and the listings")
    options = parser.parse_args()
    listed = json.loads(subprocess.check_output([options.build / "bench" / "list_kernels"]))
    kernels = [Kernel(**entry) for entry in listed]
    kernels = [k for k in kernels if re.search(options.only, f"{k.graph} {k.dtype} {k.variant}")]
    cases = sorted(
        sample(kernels, options.targets, options.every), key=lambda c: kernels.index(c[0])
    )
    nvrtc, disassembler = ctypes.CDLL("libnvrtc.so.13"), find_disassembler()

    print(f"{'':53}regs  spills  128-bit  waits  per elem")
    missed = 0
    compiled: dict[tuple[str, str], tuple[str, str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for kernel, target in cases:
            name = f"{kernel.graph} {kernel.dtype} {kernel.variant} {target}"
            stem = (options.keep or Path(scratch)) / re.sub("[ /]", "-", name)
            if (kernel.source, target) not in compiled:  # Some tilings share their scalar form.
                image, log = compile_kernel(nvrtc, kernel.source, target)
                stem.with_suffix(".cubin").write_bytes(image)
                command = [disassembler, "--print-code", "--no-dataflow", f"{stem}.cubin"]
                compiled[kernel.source, target] = log, subprocess.check_output(command, text=True)
            log, listing = compiled[kernel.source, target]
            stem.with_suffix(".cu").write_text(kernel.source)
            stem.with_suffix(".sass").write_text(listing)
            figures, misses = judge(kernel, log, listing)
            missed += bool(misses)
            verdict = f"  MISS: {', '.join(misses)}" if misses else ""
            print(
                f"{kernel.graph:15}{kernel.dtype:9}{kernel.variant:23}{target:6}{figures}{verdict}",
                flush=True,
            )
    print(f"{len(cases)} kernels, of which {missed} miss")
    sys.exit(bool(missed) or not cases)


if __name__ == "__main__":
    main()
