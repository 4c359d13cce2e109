"""The API reference, and the links between it, the manual and the source."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import doxygen
import public
from source import Source

from course.step import ROOT


@dataclass(frozen=True)
class Entry:
    """A public name, such as `weft::Mutex::lock` or `st_read`, and its address in the site."""

    name: str
    address: str
    is_member: bool = False


class Reference:
    """Doxygen's pages for what public.ini lists."""

    def __init__(self, site: Path, source: Source) -> None:
        self.site, self.source = site, source
        self.topics = public.topics()
        inputs = {site / "public/topics.dox": "".join(map(introduction, self.topics))}
        inputs |= {site / "public" / topic.label / path.relative_to(ROOT): text
                   for topic in self.topics for path, text in public.copies(topic).items()}
        for file, text in inputs.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, "utf-8")
        doxygen.run("reference", site, list(inputs))

        self.entries = {topic.title: self.read(f"group__{topic.label}") for topic in self.topics}
        front = site / "html/reference/index.html"
        listing = self.listing().replace('href="reference/', 'href="')
        front.write_text(front.read_text("utf-8").replace("<!-- topics -->", listing), "utf-8")

    def read(self, compound: str) -> list[Entry]:
        """What a topic or a type has in it. Links each entry of its page to the declaration."""
        tree = ElementTree.parse(self.site / f"reference-xml/{compound}.xml")
        page = self.site / f"html/reference/{compound}.html"
        text = page.read_text("utf-8")
        entries = []
        is_type = not compound.startswith("group")
        for inner in tree.iterfind("*/innerclass[@prot='public']"):
            entries += [Entry(inner.text or "", f"reference/{inner.attrib['refid']}.html"),
                        *self.read(inner.attrib["refid"])]
        for member in tree.iterfind(".//memberdef[@prot='public']"):
            anchor = member.attrib["id"].rpartition("_1")[2]
            name = member.findtext("qualifiedname", "") or member.findtext("name", "")
            entries.append(Entry(name, f"reference/{page.name}#{anchor}", is_type))
            where = member.findall("location")[0].attrib
            path = Path(*Path(where["file"]).parts[1:])
            address = self.source.address(ROOT / path, int(where["line"]))
            link = f'<a class="aside" href="../{address}">{path.name}:{where["line"]}</a>'
            text = re.sub(f'(?s)<a id="{anchor}".*?<div class="memdoc">', rf"\g<0>{link}", text)
        page.write_text(text, "utf-8")
        return entries

    def addresses(self) -> dict[str, str]:
        """Where each name is. That of a function with overloads leads to the first."""
        return {entry.name: entry.address
                for entries in self.entries.values() for entry in reversed(entries)}

    def listing(self) -> str:
        """HTML that lists every topic with its names, members aside."""
        addresses = self.addresses()
        rows = []
        for topic in self.topics:
            names = dict.fromkeys(entry.name for entry in self.entries[topic.title]
                                  if not entry.is_member)
            links = ", ".join(f'<a href="{addresses[name]}">{name.removeprefix("weft::")}</a>'
                              for name in names)
            rows.append(f'<dt><a href="reference/group__{topic.label}.html">'
                        f"{escape(topic.title)}</a></dt>\n<dd>{links}</dd>\n")
        return f'<dl class="topics">\n{"".join(rows)}</dl>\n'


def introduction(topic: public.Topic) -> str:
    """Declares a topic's group, with a link to the manual."""
    address = topic.manual.replace(".md", ".html")
    return (f"/** @defgroup {topic.label} {topic.title}\n"
            f'<a href="../{address}">The manual</a> explains these, with examples. */\n')
