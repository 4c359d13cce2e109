"""How course systems name what they put in a download of a whole class."""

import re
from dataclasses import dataclass
from pathlib import Path

from weft.errors import WeftError

GRADESCOPE_LIST = "submission_metadata.yml"
LAYOUTS = [re.compile(pattern) for pattern in (
    r"(?P<who>.+)_\d+_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)",  # Moodle
    r".+?_(?P<who>[^_]+)_attempt_(?P<attempt>[\d-]{19})_?(?P<file>.*)",  # Blackboard
    r"\d+-\d+ - (?P<who>.+?) - (?P<attempt>.*?\d{4}.*?)(?: - (?P<file>.*))?",  # Brightspace
    r"(?P<who>[^_]+)_(?:LATE_|late_)?(?P<id>\d+)_\d{3,}_(?P<file>.+)",  # Canvas
)]
# Any other file: whose it is, then perhaps its own name, as in student-1_07_sleep.cpp.
OWNER_FIRST = re.compile(r"(?P<who>.+?)[-_ .]+(?P<file>(?:\d\d_[a-z]|kernel\b).*)")
EXTENSION = re.compile(r"(\.tar)?\.\w+$")


@dataclass(frozen=True)
class Entry:
    """A file or a folder that belongs to one submission."""

    path: Path
    owners: tuple[tuple[str, ...], ...]  # for each member of a group, all that they are called
    name: str  # what the student called it
    attempt: str = ""


def entry_for(path: Path) -> Entry:
    """What its name alone says."""
    for layout in [*LAYOUTS, *[OWNER_FIRST] * path.is_file()]:
        if match := layout.fullmatch(path.name):
            parts = match.groupdict("")
            labels = tuple(filter(None, (parts["who"], parts.get("id"))))
            return Entry(path, (labels,), parts["file"] or path.name, parts.get("attempt", ""))
    label = path.name if path.is_dir() else EXTENSION.sub("", path.name)
    return Entry(path, ((label,),), path.name)


def gradescope_owners(listing: Path) -> dict[str, tuple[tuple[str, ...], ...]]:
    """Gradescope numbers its folders, and lists their owners in a file."""
    import yaml  # only now, because nothing else needs it

    try:
        return {folder: tuple(tuple(filter(None, map(person.get, (":email", ":sid", ":name"))))
                              for person in about[":submitters"])
                for folder, about in yaml.load(listing.read_bytes(), yaml.BaseLoader).items()}
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        raise WeftError(f"{listing} is not as Gradescope writes it") from error


def is_litter(name: str) -> bool:
    """Whether a file manager, an archiver or git made it."""
    return name.startswith(".") or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def entries_in(folder: Path) -> list[Entry]:
    """In the order of their names."""
    listing = folder / GRADESCOPE_LIST
    listed = gradescope_owners(listing) if listing.is_file() else {}
    return [Entry(path, listed[path.name], path.name) if listed.get(path.name) else entry_for(path)
            for path in sorted(folder.iterdir()) if path != listing and not is_litter(path.name)]
