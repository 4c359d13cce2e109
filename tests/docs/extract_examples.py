"""Writes each whole program in the given pages to a file in FOLDER, and prints a CMake list."""

import re
import sys
from pathlib import Path

folder, *pages = map(Path, sys.argv[1:])
files = []
for page in pages:
    fences = re.findall(r"^```(c|cpp)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.M)
    programs = [(suffix, code) for suffix, code in fences if "int main" in code]
    for number, (suffix, code) in enumerate(programs, 1):
        file = folder / f"example_{page.stem.lower()}_{number}.{suffix}"
        if not file.exists() or file.read_text("utf-8") != code:  # or it would be rebuilt each time
            file.write_text(code, "utf-8")
        files.append(str(file))
print(";".join(files), end="")
