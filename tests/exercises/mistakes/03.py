"""Wrong edits of answers/03.cpp."""

QUICK = 4

MISTAKES = [
    ("yield is called with ticks let in", "  in_section = true;",
     "  static volatile bool locked; while (locked) yield(); locked = true;",
     "in_section = false;", "locked = false;"),
    ("a tick got into the critical section", "in_section = true;", ""),
    ("another thread's errno", "errno = mine;", ""),
    ("starts with ticks held back", "allow_ticks(true);", ""),
    ("ends with ticks let in", "allow_ticks(false);", ""),
    ("hold them back around every yield", "raise(SIGALRM)", "yield()"),
    ("did not switch", "  yield();\n  errno", "  errno"),
    ("ticks stay shut out", "in_section = true;", "allow_ticks(false);"),
    ("its caller was holding them back", "in_section = true;", "allow_ticks(false);",
     "in_section = false;", "allow_ticks(true);"),
]
