"""Finds the student whom a file's or a folder's name stands for."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from course.classroom.names import squashed, words
from course.classroom.roster import Student

LONG_NUMBER = 4  # digits. A shorter one may as well be an exercise's, or a copy's.


@dataclass(frozen=True)
class Match:
    """The students who fit. It is usable if there is exactly one."""

    students: frozenset[Student]
    doubtful: bool = False


def key_of(text: str) -> str:
    """Spreadsheets drop the zeros at the start of a number."""
    key = squashed(text)
    return key.lstrip("0") if key.isdigit() and len(key.lstrip("0")) >= LONG_NUMBER else key


def spellings(name: str) -> set[str]:
    """With the family name first or last, however many words it has."""
    parts = words(name)
    return {"".join(parts[cut:] + parts[:cut]) for cut in range(len(parts))}


class Directory:
    """A roster, looked up by id, email or name."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.as_written: dict[str, set[Student]] = defaultdict(set)
        self.by_id: dict[str, set[Student]] = defaultdict(set)
        self.by_name: dict[str, set[Student]] = defaultdict(set)
        for student in students:
            for each in filter(None, (*student.ids, student.email)):
                self.as_written[each.casefold()].add(student)
            for each in (*student.ids, student.email, student.email.partition("@")[0]):
                if key := key_of(each):
                    self.by_id[key].add(student)
            for spelling in spellings(student.name):
                self.by_name[spelling].add(student)

    def exactly(self, label: str) -> set[Student]:
        """Those whose id, email or name is the whole label."""
        key = key_of(label)
        return self.as_written.get(label.casefold()) or self.by_id[key] | self.by_name[key]

    def within(self, label: str) -> Match:
        """Those whose id or name is some of the label's words, as in "weft-student-1"."""
        parts = words(label)
        spans = {(start, end): key_of("".join(parts[start:end]))
                 for start in range(len(parts)) for end in range(start + 1, len(parts) + 1)}
        hits = {span: key for span, key in spans.items()
                if (self.by_id.get(key) or self.by_name.get(key))
                and not (key.isdigit() and len(key) < LONG_NUMBER)}
        longest = [key for span, key in hits.items()
                   if not any(other != span and other[0] <= span[0] and span[1] <= other[1]
                              for other in hits)]
        match = agreed(self.by_id[key] | self.by_name[key] for key in longest)
        # A name within a longer one may be somebody else's.
        return Match(match.students, doubtful=not any(self.by_id[key] for key in longest))

    def find(self, labels: tuple[str, ...]) -> Match:
        """The student of whom all the labels speak."""
        match = agreed(map(self.exactly, labels))
        return match if match.students else self.within(" ".join(labels))


def agreed(opinions: Iterable[set[Student]]) -> Match:
    """Those that all the sets share, or if they disagree, everybody in them."""
    given = [each for each in opinions if each] or [set()]
    return Match(frozenset(set.intersection(*given) or set.union(*given)))
