"""Print the manual page, from the help of the given dimex command."""

import re
import subprocess
import sys


def ask(*arguments: str) -> str:
    return subprocess.check_output([sys.argv[1], *arguments], text=True).strip()


def verbatim(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return "\n".join([".nf", *(r"\&" + line for line in escaped.splitlines()), ".fi"])


def main() -> None:
    overview = ask("--help")
    print(f'.TH DIMEX 1 "" "{ask("--version")}"')
    print(".SH NAME\ndimex \\- symbolic shape inference for ONNX, Paddle and StableHLO")
    print(f".SH DESCRIPTION\n{verbatim(overview)}\n.SH COMMANDS")
    for command in re.findall(r"^  ([a-z]+) ", overview, re.MULTILINE):
        print(f".SS {command}\n{verbatim(ask(command, '--help'))}")
    print(".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set, output to a terminal has no colour.")


if __name__ == "__main__":
    main()
