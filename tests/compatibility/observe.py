"""What a build of dimex does, in forms that can be stored and compared with a later build's."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent

# The keys of these objects are names from the model.
MAPS = {"values", "symbols", "nearest", "slot_of", "min", "opt", "max"}
KINDS = {dict: "object", list: "array", bool: "boolean", float: "real"}


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise AssertionError(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def lines_of(name):
    return [line for line in (HERE / name).read_text().splitlines() if line and line[0] != "#"]


@contextmanager
def copy_of(files):
    with tempfile.TemporaryDirectory() as folder:
        yield Path(shutil.copytree(files, Path(folder, "files")))


def key_paths(item, path=""):
    """Such as ".values.*.shape: array". Numbers and expressions are one kind, and null is none."""
    found = {path, f"{path}: {KINDS.get(type(item), 'scalar')}"} if item is not None else {path}
    if isinstance(item, dict):
        is_map = path[1:] in MAPS
        for key, value in item.items():
            found |= key_paths(value, f"{path}.{'*' if is_map else key}")
    elif isinstance(item, list):
        for value in item:
            found |= key_paths(value, f"{path}[]")
    return found


def command(build, files, line):
    """The exit status, the new files and the JSON keys of one command line."""
    with copy_of(files) as folder:
        arguments = [build / "dimex", *shlex.split(line)]
        done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=False)
        new = {path.name for path in folder.iterdir()} - {path.name for path in files.iterdir()}
    keys = key_paths(json.loads(done.stdout)) if "--json" in line and done.stdout else set()
    return {"status": done.returncode, "files": sorted(new), "keys": sorted(keys)}


def stored_file(build, path, sizes):
    """The words of the program as it is printed, and its shapes at these sizes."""
    printed = output_of(build / "dimex", "opt", path)
    values = json.loads(output_of(build / "dimex", "check", path, "--bind", sizes, "--json"))
    words = re.findall(r"[\w./@-]+", printed)
    return {
        "words": {word: words.count(word) for word in sorted(set(words))},
        "shapes": {
            name: f"{value['dtype']}{value['shape']}"
            for name, value in values["values"].items()
            if value["shape"] is not None and all(isinstance(d, int) for d in value["shape"])
        },
    }


def host_program(build, include, source, files):
    """Compiles a program with these headers, and runs it with the build's shared library."""
    libraries = build / "src"
    with copy_of(files) as folder:
        flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{include}", f"-L{libraries}"]
        output_of("cc", *flags, source, "-ldimex", f"-Wl,-rpath,{libraries}", "-o", folder / "host")
        return output_of(folder / "host", cwd=folder)


def python_api(source, build, files, uses):
    """The names, signatures and results of the package, laid out as its wheel has it."""
    with copy_of(files) as folder:
        package = Path(shutil.copytree(source / "python" / "dimex", folder / "dimex"))
        (package / "lib").mkdir()
        (package / "lib" / "libdimex.so").symlink_to(build / "src" / "libdimex.so")
        script = shutil.copy(HERE / "use_package.py", folder)
        return json.loads(output_of(sys.executable, script, *uses, cwd=folder))
