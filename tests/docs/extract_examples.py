"""Writes each whole program in the given pages to a file in FOLDER, and prints a CMake list."""

import sys
from pathlib import Path

from course import markdown

folder, *pages = map(Path, sys.argv[1:])
files = []
for page in pages:
    fences = markdown.fences(page.read_text("utf-8"), "c", "cpp")
    programs = [(fence.info, fence.content) for fence in fences if "int main" in fence.content]
    for number, (suffix, code) in enumerate(programs, 1):
        file = folder / f"example_{page.stem.lower()}_{number}.{suffix}"
        if not file.exists() or file.read_text("utf-8") != code:  # or it would be rebuilt each time
            file.write_text(code, "utf-8")
        files.append(str(file))
print(";".join(files), end="")
