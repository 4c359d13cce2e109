"""The lesson checker finds each kind of staleness, and the update mends it."""

import pytest

from course import symbols
from course.lesson import review
from course.quotes import quote
from course.transcripts import agrees
from weft.errors import WeftError

SOURCE = """\
#include <map>
namespace outer {
int twice(int n);

// Why it is here.
[[gnu::noinline]] int twice(int n) {
  const char* brace = "}";  // }
  return n * 2'000 / 1'000 + '{' * 0;
}
int twice(double) { return 0; }

template <class T = std::map<int, int>>
class Box : public Base {
 public:
  Box() : a_{1}, b_{2} {}
  bool operator==(const Box&) const = default;
  T take(T fallback = {}) {
    return fallback;
  }
  void put();

 private:
  int a_ = 0, b_ = 0;
  bool flag : 1 = false;
};

void Box::put() {}
void (*hook)() = [] { return; };
alignas(16) long table[4][8];
using Pair =
    std::pair<int, int>;
namespace {
static long
take() { return 0; }
}
template <class T, class... Parts>
T* make(Parts&&... parts) { return new T(parts...); }
void report(const char* format, ...) { va_list arguments; }
constexpr std::size_t least = std::size_t{16} << 10;
std::array<void (*)(), static_cast<int>(Part::count)> stoppers{};
}  // namespace outer
"""

ASSEMBLY = """\
// Goes.
        .globl  go
go:
        .cfi_startproc
1:      ret
        .size   go, . - go
other:
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.cpp").write_text(SOURCE)
    (tmp_path / "a.S").write_text(ASSEMBLY)
    return tmp_path


@pytest.fixture
def check(folder, build):
    def check(text, update=False):
        (folder / "README.md").write_bytes(text.encode())
        return "\n".join(review(folder / "README.md", build, update))
    return check


def folded(text):
    return f"<details><summary>Answer</summary>\n\n{text}\n</details>\n\n"


def fenced(comment, *lines):
    return "\n".join([f"<!-- {comment} -->", "```", *lines, "```", ""])


@pytest.mark.parametrize("name, first, last", [
    ("twice", 6, 9), ("twice#2", 10, 10), ("Box", 12, 25), ("Box::Box", 15, 15),
    ("Box::operator==", 16, 16), ("Box::take", 17, 19), ("Box::put", 27, 27), ("b_", 23, 23),
    ("flag", 24, 24), ("hook", 28, 28), ("table", 29, 29), ("Pair", 30, 31), ("take", 33, 34),
    ("make", 36, 37), ("report", 38, 38), ("least", 39, 39), ("stoppers", 40, 40)])
def test_symbol_lines(folder, name, first, last):
    assert symbols.extract(folder / "a.cpp", name).splitlines() == \
        SOURCE.splitlines()[first - 1:last]


@pytest.mark.parametrize("name", ["brace", "twice#3", "Crate::take", "map", "arguments", "outer"])
def test_missing_symbol(folder, name):
    with pytest.raises(WeftError, match="does not define"):
        symbols.find(folder / "a.cpp", name)


def test_quotes(folder):
    assert quote("a.cpp twice", folder)[0] == "// Why it is here."
    assert quote('a.cpp Box::take from="return" to="return"', folder) == ["return fallback;"]
    assert quote("a.S go", folder) == ["// Goes.", "go:", "1:      ret"]


@pytest.mark.parametrize("shown, actual, options, verdict", [
    ("at 0x7ffe0010 in f () at a.cpp:12", "at f ()\n  at a.cpp:99", "", True),
    ("12      x = 1;", "14      x = 1;", "", True),
    ("12      x = 1;", "12      x = 2;", "", False),
    ("pid 12 on 127.0.0.1:80 took 1.5 ms", "pid 7 on 127.0.0.1:4000 took 20 us", "", True),
    ("woke at 10 ms", "woke at 20 ms", "exact", False),
    ("3 threads", "4 threads", "", False),
    ("3 threads", "4 threads", "loose", True),
    ("3 threads", "3 tasks", "loose", False),
    ("a\n...\nd", "a\nb\nc\nd", "", True),
    ("a\n...\nd", "a\nd\ne", "", False),
    ("", "a", "", False)])
def test_what_may_differ(shown, actual, options, verdict):
    assert agrees(shown.split("\n"), actual.split("\n"), set(options.split())) == verdict


@pytest.mark.parametrize("text, fault", [
    (fenced("quote: a.cpp Box::put", "void Box::put() { old(); }"), "stale"),
    (fenced("quote: a.cpp gone"), "does not define gone"),
    (fenced("quote: gone.cpp"), "no file gone.cpp"),
    (fenced('quote: a.cpp take from="gone"'), "no quoted line"),
    (fenced('quote: a.cpp take from="'), "cannot read the quote"),
    (fenced("run", "$ echo new", "old"), "stale"),
    (fenced("run", "$ false"), "failed"),
    (fenced("run fails", "$ true"), "meant to fail"),
    (fenced("run lose", "$ true"), "no option 'lose'"),
    (fenced("run", "only output"), "a transcript starts with"),
    (fenced("run", "(gdb) print 1"), "no gdb is running"),
    (fenced("run", "$ gdb -q", "(gdb) print 1 + 1", "$1 = 3"), "+$1 = 2"),
    (fenced("run", "$ gdb -q", "(gdb) print gone", "..."), "failed"),
    (fenced("qoute: a.cpp"), "starts with quote"),
    ("<!-- run -->\n\n```\n```", "must be a fence"),
    ("```\n", "never closed"),
    (folded(fenced("run", "$ echo new", "old")), "stale"),
    (folded("`src/gone.cpp`\n"), ":3: there is no file"),
    (folded(fenced("run", "$ false")).replace("\n\n", "\n", 1), "blank lines between"),
    (folded("Yes.\n").rstrip() + "\n`src/gone.cpp`", "blank lines between"),
    (folded("## Why\n"), "no heading"),
    (folded(folded("Yes.\n")), "line 3: write"),
    (folded("Yes.\n").replace("</details>", ""), "<details> is never closed"),
    ("<!-- figure -->\n![](gone.svg)", "gone.svg leads nowhere"),
    ("# Here\n[there](#there)", "#there leads nowhere"),
    ("[there][name]\n\n[name]: gone.md", "gone.md leads nowhere"),
    ("one\ntwo\n[three](gone.md)", ":3: the link"),
    ("| a |\n|---|\n| b |\n| `src/gone.cpp` |", ":4: there is no file"),
    ("```sh\n# Here\n```\n[there](#here)", "#here leads nowhere"),
    ("`make run-99`", "no make target run-99"),
    ("`make bug-gone`", "no make target bug-gone"),
    ("`src/gone.cpp`", "no file src/gone.cpp"),
    ("`weft::no_such_thing()`", "no name no_such_thing")])
def test_faults_are_found(check, text, fault):
    assert fault in check(text)


def test_a_true_page_passes_however_it_was_saved(check):
    text = ("# A `title`\n[up](#a-title) `make run-01` `src/weft/weft.hpp` `weft::park()` "
            "`their_call`\n<!-- foreign: their_call -->\n"
            + fenced("quote: a.cpp Box::put", "void Box::put() {}")
            + folded(fenced("run", "$ echo kept > file", "$ cat file", "kept")))
    assert check(text) == ""
    assert check("\ufeff" + text.replace("\n", "\r\n")) == ""


def test_update_keeps_a_fence_inside_its_list_item(check, folder):
    page = "- item\n\n  <!-- quote: a.cpp Box::put -->\n  ```\n{}  ```\n"
    assert check(page.format(""), update=True) == ""
    assert (folder / "README.md").read_text() == page.format("  void Box::put() {}\n")
    assert check(page.format("  void Box::put() {}\n")) == ""


def test_update_mends_what_is_stale_and_keeps_the_rest(check, folder):
    def page(code, output):
        return (fenced("quote: a.cpp Box::put", *code)
                + fenced("run", "$ seq 5", "1", "...", "$ seq 2", *output)
                + '<!-- figure: echo drawn > "$FIGURE" -->\n![](f.svg)\n')

    assert check(page([], ["old"]), update=True) == ""
    assert (folder / "README.md").read_text() == page(["void Box::put() {}"], ["1", "2"])
    assert (folder / "f.svg").read_text() == "drawn\n"
