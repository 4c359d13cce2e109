"""The API reference describes all that is public, and nothing else."""

import re
from xml.etree import ElementTree

import pytest
from site_files import HTML, ROOT, follow, parsed

COMPOUNDS = [ElementTree.parse(file) for pattern in ("group__*", "class*", "struct*")
             for file in sorted((HTML.parent / "reference-xml").glob(f"{pattern}.xml"))]
FUNCTIONS = [member for tree in COMPOUNDS
             for member in tree.iterfind(".//memberdef[@kind='function'][@prot='public']")
             if not member.findtext("name").startswith("~")]
NAMES = {name.text.rpartition("::")[2] for tree in COMPOUNDS
         for path in (".//memberdef[@prot='public']/name", "*/innerclass[@prot='public']")
         for name in tree.iterfind(path)}
AN_ERROR = re.compile(r"\bE[A-Z]{3,}\b|\w\([23]\)|\b(?:As|[Ff]ails as) \w")


def words(function, *tags):
    return " ".join("".join(function.find(tag).itertext()) for tag in tags).strip()


def fault(function):
    description = words(function, "briefdescription", "detaileddescription")
    result = words(function, "type")
    if not description:
        return "no description"
    if re.search(r"\b(Status|Result)\b", result) and not AN_ERROR.search(description):
        return "no errors: name their codes, a man page such as read(2), or say 'Fails as NAME'"
    if function.find("location").get("file").endswith(".h") and result not in ("void", ""):
        returned = function.find(".//simplesect[@kind='return']")
        if returned is None:
            return "no @return"
        text = "".join(returned.itertext())
        if re.search(r"or (-1|NULL|null)(:| with errno)", text) and not AN_ERROR.search(text):
            return "no errors"
    return None


def test_every_public_function_has_a_description_with_its_result_and_errors():
    assert len(FUNCTIONS) > 150
    faults = [f"{words(function, 'definition')}: {fault(function)}"
              for function in FUNCTIONS if fault(function)]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("header, pattern", [
    ("compat/include/st.h", r"^\w[\w *]* \*?((?:st|weft)_\w+)\("),
    ("compat/include/co_routine.h", r"^\w[\w *]* ((?:co|weft)_\w+)\("),
    ("weft.hpp", r"(?:^#include.*//|,) (\w+)(?=,|$)")])
def test_all_that_a_header_offers_is_in_it(header, pattern):
    """If this fails, add the name to docs/site/public.ini."""
    text = (ROOT / "src/weft" / header).read_text("utf-8")
    offered = set(re.findall(pattern, text, re.MULTILINE))
    assert len(offered) > 15 and offered - NAMES == set()


def test_internals_are_not_in_it_but_are_in_the_source():
    internals = {"Scheduler", "schedule", "Attachment", "make_runnable", "Slab", "retry"}
    source = (HTML.parent / "source.tags").read_text("utf-8")
    indexed = set(re.findall(r"<name>(?:\w+::)*(\w+)</name>", source))
    assert internals <= indexed and not internals & NAMES
    assert [name for name in NAMES if re.match(r"@|\[", name)] == [], "Doxygen made these up"
    assert not {"mov", "cmp", "main"} & indexed, "assembly and the steps are shown, not parsed"


@pytest.mark.parametrize("manual, name, words_there", [
    ("docs/api.html", "try_spawn", "back of the run queue"),
    ("docs/porting.html", "st_accept", "ETIME")])
def test_a_name_leads_from_the_manual_to_its_entry_and_on_to_its_line(manual, name, words_there):
    link = next(link for link in parsed(HTML / manual).select("a.name")
                if link.text.startswith(name))
    page, anchor = follow(HTML / manual, link["href"])
    entry = parsed(page).find(id=anchor).find_next(class_="memdoc")
    assert words_there in entry.text
    source, line = follow(page, entry.select_one("a.aside")["href"])
    assert f"{name}(" in parsed(source).find(id=line).parent.text
    back = [follow(page, link["href"])[0] for link in parsed(page).select("a[href]")]
    assert HTML / manual in back
