"""The browsable source, and the links between it and the lessons that quote it."""

import re
import shutil
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import doxygen
from outline import Page

from course.step import ROOT

SHOWN = ("asm/*", "src/weft/**/*.[ch]*", "steps/[0-9]*/**/*.[chS]*", "steps/gallery/*/*.[ch]*")
# In a list of files, a name would lead to a summary of the file and not to its text.
FILE_SUMMARY = re.compile(r'(?<=class="el" )href="([^"#]*_8[a-zA-Z]+)\.html"')
# Doxygen shows assembly as plain text, in which a comment does not stand out.
COMMENT = re.compile(r'(<div class="line">.*?)(//.*)(?=</div>)')
ANSWERS = re.compile(r"/exercise/|held_back")


class Source:
    """Doxygen's pages for the kernel, the steps, and any other file that the book links to."""

    def __init__(self, site: Path, linked: set[Path]) -> None:
        self.html = site / "html"
        files = {path for pattern in SHOWN for path in ROOT.glob(pattern)
                 if path.suffix in (".c", ".cpp", ".h", ".hpp", ".S")
                 and not ANSWERS.search(str(path.relative_to(ROOT)))}
        files |= {path for path in linked if path.is_file()}
        files |= {path for folder in linked if folder.is_dir() for path in folder.glob("*.*")}
        prose = {path for path in files if path.suffix in (".txt", ".md")}
        doxygen.run("source", site, sorted(path.relative_to(ROOT) for path in files - prose))

        self.pages = {path: f"source/{'-'.join(path.relative_to(ROOT).parts)}.txt"
                      for path in prose}
        for path, copy in self.pages.items():  # Doxygen would take these for its own pages.
            shutil.copy(path, self.html / copy)
        for file in ElementTree.parse(site / "source.tags").findall("compound[@kind='file']"):
            path = ROOT / file.findtext("path", "") / file.findtext("name", "")
            self.pages[path] = f"source/{Path(file.findtext('filename', '')).stem}_source.html"
        for page in [self.html / "source/files.html", *self.html.glob("source/dir_*.html")]:
            listing = page.read_text("utf-8")
            for folder in re.findall(r"<title>.*: (.*) Directory", listing):
                self.pages[ROOT / folder] = f"source/{page.name}"
            page.write_text(FILE_SUMMARY.sub(r'href="\1_source.html"', listing), "utf-8")
        for page in self.html.glob("source/*_8S_source.html"):
            text = COMMENT.sub(r'\1<span class="comment">\2</span>', page.read_text("utf-8"))
            page.write_text(text, "utf-8")

    def address(self, path: Path, line: int = 0) -> str:
        """Where a file or folder is in the site, or a line, counted from 1."""
        return self.pages[path.resolve()] + (f"#l{line:05}" if line else "")

    def link_to_quotes(self, page: Page) -> None:
        """Shades the lines that a page quotes, under a link to the quote."""
        for number, passage in enumerate(page.passages, 1):
            file = self.html / self.address(passage.path)
            text = file.read_text("utf-8")
            link = (f'<div class="quoted-in"><a class="aside" href="../{page.name}.html#quote-'
                    f'{number}">Quoted in {escape(page.title.replace("`", ""))}</a></div>')
            for run in passage.runs:
                for index in run:
                    anchor = f'<a id="l{index + 1:05}"'
                    text = text.replace(f'class="line">{anchor}', f'class="line quoted">{anchor}')
                start = text.index(f'<div class="line quoted"><a id="l{run.start + 1:05}"')
                text = text[:start] + link + text[start:]
            file.write_text(text, "utf-8")
