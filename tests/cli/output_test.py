"""Where -o may write, and what it may not replace. Usage: output_test.py DIMEX"""

import os
import pty
import shlex
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import tty
import unittest
from pathlib import Path

DIMEX = Path(sys.argv[1]).resolve()
EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "encoder.onnx"
PROGRAM = """{
    (%0) = "pd_op.data" () {dtype:float32,name:"x",shape:[-1,4]} : () -> tensor<-1x4xf32>
    (%1) = "pd_op.relu" (%0) {} : (tensor<-1x4xf32>) -> tensor<-1x4xf32>
    () = "builtin.shadow_output" (%1) {output_name:"y"} : (tensor<-1x4xf32>) ->
}
"""
EXTERNAL = "--save_as_external_data --external_data_size_threshold 200"


def run(arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 60, **options}
    return subprocess.run([DIMEX, *shlex.split(arguments)], check=False, **options)


def snapshot():
    """Every name in the folder, with its link's target or its file's bytes."""
    return {
        path: os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in Path().rglob("*")
    }


class Output(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        os.mkdir("sub")
        shutil.copy(EXAMPLE, "m.onnx")
        Path("p.pir").write_text(PROGRAM)
        self.succeed("opt p.pir -o p.json")
        self.succeed(f"infer m.onnx -o big.onnx {EXTERNAL}")

    def succeed(self, arguments, **options):
        done = run(arguments, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def refuse(self, arguments, cause, **options):
        before = snapshot()
        done = run(arguments, **options)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(cause, done.stderr.decode())
        self.assertEqual(snapshot(), before)
        return done

    def written_by(self, command, name):
        self.succeed(f"{command} -o {name}")
        return Path(name).read_bytes()

    def test_no_spelling_of_an_input_is_replaced(self):
        shutil.copy("m.onnx", "onnx_inside.json")
        shutil.copy("p.json", "json_inside.pir")
        Path("back.pir").write_text(PROGRAM)
        Path("p.pdiparams").write_text("weights")
        Path("two.txt").write_text(PROGRAM * 2)
        Path("log.txt").write_text("I0101 before the pass\n" + PROGRAM)
        for command, victim, cause in [
            ("report m.onnx", "m.onnx", "the model;"),
            ("report m.onnx --dot", "m.onnx", "the model;"),
            ("report big.onnx", "big.onnx.data", "external data"),
            ("infer big.onnx", "big.onnx.data", "external data"),
            ("opt big.onnx --pass fold", "big.onnx.data", "external data"),
            ("report p.json", "p.pdiparams", "weights"),
            ("opt p.pir --pass inplace --backward back.pir", "back.pir", "--backward"),
            ("opt onnx_inside.json", "onnx_inside.json", "another format"),
            ("infer json_inside.pir", "json_inside.pir", "another format"),
            ("opt two.txt --program 2", "two.txt", "more than this one program"),
            ("infer log.txt", "log.txt", "more than this one program"),
        ]:
            soft, hard = Path(f"sub/soft_{victim}"), Path(f"sub/hard_{victim}")
            if not hard.exists():
                soft.symlink_to(f"../{victim}")
                os.link(victim, hard)
            for name in victim, f"sub/../{victim}", Path(victim).resolve(), soft, hard:
                with self.subTest(command=command, name=name):
                    self.refuse(f"{command} -o {name}", cause)

    def test_a_link_cannot_change_the_format(self):
        os.symlink("m.onnx", "link.pir")
        self.refuse("opt m.onnx -o link.pir", "another format")

    def test_standard_output_may_not_be_an_input(self):
        for command, victim in ("infer m.onnx", "m.onnx"), ("report big.onnx", "big.onnx.data"):
            with open(victim, "ab") as file:
                self.refuse(f"{command} -o -", "would overwrite", stdout=file)

    def test_weights_replace_nothing(self):
        os.symlink("m.onnx", "alias")
        for output, location, cause in [
            ("out.onnx", "m.onnx", "a different file"),
            ("out.onnx", "alias", "a different file"),
            ("m.onnx", "./m.onnx", "same name as the model"),
        ]:
            with self.subTest(output=output, location=location):
                flags = f"{EXTERNAL} --external_data_location {location}"
                self.refuse(f"infer m.onnx -o {output} {flags}", cause)

    def test_a_model_may_be_rewritten_in_place(self):
        for name in "m.onnx", "big.onnx", "p.json", "p.pir":
            with self.subTest(name):
                expected = self.written_by(f"infer {name}", f"sub/{name}")
                self.assertEqual(self.written_by(f"infer {name}", name), expected)

    def test_a_link_to_a_file_is_replaced_and_its_target_kept(self):
        expected = self.written_by("infer m.onnx", "plain.onnx")
        Path("sub/blob").write_bytes(b"shared")
        os.symlink("sub/blob", "link.onnx")
        self.assertEqual(self.written_by("infer m.onnx", "link.onnx"), expected)
        self.assertEqual(Path("sub/blob").read_bytes(), b"shared")

    def test_a_pipe_is_written_through(self):
        os.mkfifo("pipe")
        os.symlink("pipe", "link")
        reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        for command, file in ("infer m.onnx", "a.onnx"), ("opt p.json", "a.json"):
            for name in "pipe", "link":
                self.succeed(f"{command} -o {name}")
                self.assertEqual(os.read(reader, 1 << 16), self.written_by(command, file))
        self.refuse("infer big.onnx -o pipe", "external data cannot follow")
        self.assertEqual(os.read(reader, 1), b"")
        self.assertTrue(stat.S_ISFIFO(os.lstat("pipe").st_mode) and Path("link").is_symlink())

    def test_a_device_is_written_through(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        tty.setraw(terminal)
        os.symlink(os.ttyname(terminal), "link")
        self.succeed("opt p.pir -o link")
        self.assertTrue(Path("link").is_symlink() and Path("link").is_char_device())
        self.assertEqual(os.read(screen, 4096), self.written_by("opt p.pir", "a.pir"))

    def test_a_dash_is_standard_output(self):
        for command, file in [
            ("infer m.onnx", "a.onnx"),
            ("infer m.onnx --json", "a.onnx"),
            ("opt m.onnx --pass fold", "a.onnx"),
            ("infer p.json", "a.json"),
            ("opt p.pir --shapes", "a.pir"),
            ("report m.onnx", "a.html"),
        ]:
            with self.subTest(command):
                done = self.succeed(f"{command} -o -")
                self.assertEqual(done.stdout, self.written_by(command, file))
                self.assertEqual(b"inputs" in done.stderr, command.startswith("infer"))
        self.assertFalse(Path("-").exists())

    def test_standard_output_is_appended_to(self):
        Path("log").write_bytes(b"before\n")
        with open("log", "ab") as log:
            self.succeed("opt p.pir -o -", stdout=log)
        self.assertEqual(Path("log").read_bytes(), b"before\n" + run("opt p.pir").stdout)

    def test_external_data_cannot_go_to_standard_output(self):
        for command in "infer big.onnx", "opt big.onnx", f"infer m.onnx {EXTERNAL}":
            self.assertEqual(self.refuse(f"{command} -o -", "cannot follow").stdout, b"")

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in "ops", "report m.onnx -o -", "opt m.onnx -o -", "infer m.onnx -o b.onnx":
            for restores in True, False:
                done = run(command, stdout=writer, restore_signals=restores)
                self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""), command)
        self.assertEqual(Path("b.onnx").read_bytes(), self.written_by("infer m.onnx", "a.onnx"))

    def test_utf16_is_named(self):
        for encoding in "utf-16-le", "utf-16-be":
            Path("wide.pir").write_text("\ufeff" + PROGRAM, encoding)
            self.refuse("infer wide.pir", "UTF-16")
            self.refuse("infer wide.pir --program 1", "UTF-16")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
