"""Write the report's page as a C array; C promises no string literal that long."""

import sys
from pathlib import Path

if __name__ == "__main__":
    page, output = map(Path, sys.argv[1:])
    numbers = ",".join(map(str, page.read_bytes()))
    output.write_text(f"const char dx_report_page[] = {{{numbers},0}};\n")
