"""Copies a submission's source files to a scratch folder, so that grading cannot touch it."""

import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from course.classroom.layouts import Entry, is_litter

LARGEST_FILE = 256 << 10
MOST_FILES = 10_000  # room for a whole checkout
LARGEST_ARCHIVE = 1 << 30  # unpacked
LANGUAGES = {".c": "c", ".cpp": "cpp|cc|cxx", ".S": "s|asm", ".h": "h|hh|hpp|inc"}
TAR = re.compile(r".*\.(tar|tgz|tar\.(gz|bz2|xz))", re.IGNORECASE)
OTHER_ARCHIVE = re.compile(r".*\.(zip|rar|7z|gz|bz2|xz)", re.IGNORECASE)
# What `make` leaves in a checkout. It has copies of the answers, spliced into the kernel.
BUILT = re.compile(r"(^|/)(CMakeFiles|build/(mine|practice|steps|tests|src|docs))(/|$)")
# zipfile raises RuntimeError for a password, and its subclass for an unknown compression.
UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, tarfile.TarError,
              zlib.error, lzma.LZMAError)


class TooMuch(Exception):
    """The rest of a submission is not looked at."""


def language_of(file: PurePath) -> str | None:
    """The usual suffix for a source file of its kind. Notepad may have added .txt to it."""
    return next((usual for usual, suffixes in LANGUAGES.items()
                 if re.fullmatch(rf".*\.({suffixes})(\.txt)?", file.name, re.IGNORECASE)), None)


def is_wanted(name: PurePosixPath) -> bool:
    """Whether it may be the student's own work."""
    return not any(map(is_litter, name.parts)) and not BUILT.search(str(name))


@dataclass
class Stage:
    """The copies. Each is known by its path below `folder`."""

    folder: Path
    sources: list[Path] = field(default_factory=list)
    unreadable: dict[PurePosixPath, str] = field(default_factory=dict)  # with the reason
    others: list[PurePosixPath] = field(default_factory=list)  # neither source nor archive

    def add_entry(self, entry: Entry) -> None:
        """Files that came one by one go side by side, so that a header is found."""
        name = PurePosixPath(entry.attempt, entry.name)
        try:
            self.add_path(entry.path, name)
        except TooMuch as error:
            self.unreadable[name] = str(error)

    def add_path(self, path: Path, name: PurePosixPath) -> None:
        """A file, an archive, or a folder with all that is in it."""
        try:
            if path.is_symlink():
                self.unreadable[name] = "it is a link, which is not followed"
            elif path.is_dir():
                for child in sorted(os.listdir(path)):
                    if is_wanted(name / child):
                        self.add_path(path / child, name / child)
            elif not path.is_file():
                self.unreadable[name] = "it is not an ordinary file"
            elif name.suffix.lower() == ".zip":
                self.add_zip(path, name)
            elif TAR.fullmatch(name.name):
                self.add_tar(path, name)
            else:
                self.add_file(name, lambda: path.open("rb"))
        except UNREADABLE as error:
            self.refuse(name, error)

    def add_zip(self, path: Path, name: PurePosixPath) -> None:
        """Windows may write \\ between folders."""
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if not member.is_dir():
                    self.add_member(name, member.filename.replace("\\", "/"),
                                    partial(archive.open, member))

    def add_tar(self, path: Path, name: PurePosixPath) -> None:
        """Only its ordinary files."""
        with tarfile.open(path) as archive:
            for member in archive:
                if member.offset_data + member.size > LARGEST_ARCHIVE:
                    raise TooMuch(f"it unpacks to more than {LARGEST_ARCHIVE >> 30} GiB")
                if member.isfile():
                    self.add_member(name, member.name, partial(archive.extractfile, member))

    def add_member(self, archive: PurePosixPath, member: str,
                   opened: Callable[[], IO[bytes] | None]) -> None:
        """It stays below the archive's own name, whatever its path says."""
        inside = PurePosixPath(*(part for part in member.split("/") if part != ".."))
        if is_wanted(inside):
            try:
                self.add_file(archive / inside, opened)
            except UNREADABLE as error:
                self.refuse(archive / inside, error)

    def add_file(self, name: PurePosixPath, opened: Callable[[], IO[bytes] | None]) -> None:
        """Raises one of UNREADABLE if it is a source file that will not do."""
        if len(self.sources) + len(self.others) + len(self.unreadable) >= MOST_FILES:
            raise TooMuch(f"it has more than {MOST_FILES:,} files")
        if TAR.fullmatch(name.name) or OTHER_ARCHIVE.fullmatch(name.name):
            raise ValueError("only zip and tar archives are opened, and none inside another")
        if not language_of(name) or not (file := opened()):
            self.others.append(name)
            return
        with file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise ValueError(f"it is larger than {LARGEST_FILE >> 10} KiB")
        if b"\0" in content or content.startswith((b"{\\rtf", b"%PDF")):
            raise ValueError("it is not plain text in UTF-8")
        # A name that is not UTF-8 could not be written in a #line.
        copy = self.folder / os.fsencode(name).decode(errors="replace")
        while copy.exists():  # Two entries have the same name.
            copy = self.folder / "again" / copy.relative_to(self.folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        self.sources.append(copy)

    def refuse(self, name: PurePosixPath, error: Exception) -> None:
        """Notes why a file cannot be read."""
        reason = error.strerror if isinstance(error, OSError) else None
        self.unreadable[name] = reason or str(error).partition("\n")[0]

    def shown(self, text: object) -> str:
        """Without the scratch folder's name."""
        return str(text).replace(f"{self.folder}/", "")
