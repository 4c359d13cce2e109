"""The site is whole, needs no network, and its links lead where they say."""

import re
from functools import cache
from itertools import takewhile

import pytest
from site_files import BOOK, HTML, LESSONS, ROOT, follow, name_of, page_of, parsed

LOCAL_LINK = re.compile(r'<(?:a|img|iframe|script|link) [^>]*?(?:href|src)="(?!\w+:)([^"]+)"')
ANIMATED = re.compile(r"<!-- (figure -->|figure: .*(?:weft plot|weft xray|PICTURE=)|xray:).*\n"
                      r"!\[.*\]\((.*)\)")
REMOTE = re.compile(r'<(?:script|link|img|iframe)[^>]*(?:src|href)="(?:https?:)?//'
                    r'|(?:@import |url\()["\']?(?:https?:|/)')


@cache
def anchors(page):
    return set(re.findall(r'\b(?:id|name)="([^"]+)"', page.read_text("utf-8")))


def test_every_link_leads_somewhere():
    broken = []
    for page in [*BOOK, *HTML.glob("reference/*.html"), *HTML.glob("source/*_source.html")]:
        for link in set(LOCAL_LINK.findall(page.read_text("utf-8"))):
            file, anchor = follow(page, link)
            if not file.exists() or (anchor and anchor not in anchors(file)):
                broken.append(f"{name_of(page)}: {link}")
    assert not broken, "\n".join(broken)


def test_nothing_is_loaded_from_the_network():
    files = [*HTML.rglob("*.html"), *HTML.rglob("*.css")]
    assert [name_of(file) for file in files if REMOTE.search(file.read_text("utf-8"))] == []


def test_next_and_previous_lead_through_every_page_with_the_lessons_in_order():
    read = [HTML / "index.html"]
    while link := parsed(read[-1]).select_one("a.next-page"):
        read.append(follow(read[-1], link["href"])[0])
        assert follow(read[-1], parsed(read[-1]).select_one("a.prev-page")["href"])[0] == read[-2]
    assert sorted(read) == sorted(BOOK)
    lessons = list(map(page_of, LESSONS))
    assert [page for page in read if page in lessons] == lessons


def test_the_front_page_leads_first_to_lesson_01():
    first = parsed(HTML / "index.html").select_one("article p a")
    assert follow(HTML / "index.html", first["href"])[0] == page_of(LESSONS[0])


@pytest.mark.parametrize("lesson", LESSONS, ids=name_of)
def test_each_quote_links_to_its_line_and_that_links_back(lesson):
    page = page_of(lesson)
    captions = parsed(page).select(".quoted-from")
    assert len(captions) == lesson.read_text("utf-8").count("<!-- quote:")
    for caption in captions:
        path, number = re.match(r"(.+):(\d+)", caption.a.text).groups()
        source, anchor = follow(page, caption.a["href"])
        line = (ROOT / path).read_text("utf-8").split("\n")[int(number) - 1].strip()
        quoted = caption.find_next_sibling().pre.text.strip()
        assert quoted.startswith(line) or line.startswith(".")  # An assembler's note is left out.

        shown = parsed(source).find(id=anchor).parent
        assert "".join(shown.text.split()).startswith("".join([number, *line.split()]))
        above = takewhile(lambda div: "quoted-in" in div["class"], shown.find_all_previous("div"))
        back = [follow(source, div.a["href"]) for div in above]
        assert (page, caption["id"]) in back


def test_the_source_tells_assembly_from_its_comments():
    page = page_of(LESSONS[0])
    source, anchor = follow(page, parsed(page).select_one("#quote-4 a")["href"])
    line = parsed(source).find(id=anchor).parent
    assert "mov" in line.text and line.select_one(".comment").text == "// *from = the stack pointer"


def test_the_glossary_leads_to_the_lesson_of_each_term():
    syllabus = HTML / "steps/index.html"
    cells = parsed(syllabus).select("#glossary td:last-child")
    assert len(cells) > 40
    for cell in cells:
        assert follow(syllabus, cell.a["href"])[0] == page_of(LESSONS[int(cell.text) - 1])


def test_a_quote_of_some_lines_names_what_they_are_cut_from():
    whole, part = parsed(page_of(LESSONS[0])).select("#quote-2, #quote-3")
    assert " in " not in whole.text and part.text.endswith(" in weft_switch")


@pytest.mark.parametrize("lesson", LESSONS, ids=name_of)
def test_each_timeline_and_xray_has_its_animation_beside_it(lesson):
    animated = ANIMATED.findall(lesson.read_text("utf-8"))
    figures = parsed(page_of(lesson)).select("figure:has(iframe)")
    assert len(figures) == len(animated)
    for figure, (comment, picture) in zip(figures, animated):
        assert figure.img["src"].endswith(f"/{picture}")
        live, _ = follow(page_of(lesson), figure.iframe["data-src"])
        assert ("<canvas" in live.read_text("utf-8")) == ("xray" not in comment)


def test_no_answer_is_in_the_site():
    assert [name_of(file) for file in HTML.rglob("*") if re.search("solution|held_+back", file.name)
            ] == []
