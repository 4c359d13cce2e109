"""Wrong edits of answers/03.cpp."""

QUICK = 4

MISTAKES = [
    ("yield is called with ticks let in", "  in_section = true;",
     "  static volatile bool locked; while (locked) yield(); locked = true;",
     "in_section = false;", "locked = false;"),
    ("saved in one place", "const int mine = errno;", "static int mine; mine = errno;"),
    ("withdrew the same money", "const int left = balance - amount;", "", "balance = left;",
     "balance = balance - amount;", "  do_paperwork();",
     "  allow_ticks(before); do_paperwork(); allow_ticks(false);"),
    ("a tick got into the critical section", "in_section = true;", ""),
    ("another thread's errno", "errno = mine;", ""),
    ("starts with ticks held back", "allow_ticks(true);", ""),
    ("ends with ticks let in", "  allow_ticks(false);", ""),
    ("hold them back around every yield", "raise(SIGALRM)", "yield()"),
    ("did not switch", "  yield();\n  errno", "  errno"),
    ("ticks stay shut out", "in_section = true;", "allow_ticks(false);"),
    ("its caller was holding them back", "in_section = true;", "allow_ticks(false);",
     "in_section = false;", "allow_ticks(true);"),
    ("takes more money than there is", "while (balance", "if (balance"),
    ("returns if the balance is the amount or more", "balance < amount", "balance <= amount"),
    ("called do_paperwork 0 times", "do_paperwork();", ""),
    ("called with ticks held back, and returned with them let in", "(before);", "(true);"),
    ("called with ticks let in, and returned with them held back", "allow_ticks(before);", ""),
    ("expected: withdraw yields until", "amount) yield();", "amount) continue;"),
    ("yield is called with ticks let in", "  const bool before",
     "  while (balance < amount) yield();\n  const bool before"),
    ("withdrew the same money", "while (balance < amount) yield();", "", "  const bool before",
     "  while (balance < amount) raise(SIGALRM);\n  const bool before"),
]
