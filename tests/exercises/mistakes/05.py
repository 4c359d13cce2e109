"""Wrong edits of answers/05.cpp. The wrong answers are model-written."""

QUICK = 1

MISTAKES = [
    ("a Status is true on success", "if (!guarded)", "if (guarded)"),
    ("the guard is above the stack", "install_guard(guard,", "install_guard(guard + size,",
     "stack.low = guard + guard_size", "stack.low = guard"),
    ("no guard just below", "install_guard(guard, guard_size)", "Status{}"),
    ("the guard is only", "install_guard(guard, guard_size)",
     "install_guard(guard + guard_size - page_size(), page_size())"),
    ("overlap", "index * (guard_size + size)", "0 * index"),
    ("a guard covers part of the stack", "index * (guard_size + size)", "index * size"),
    ("misaligned by 15", "stack.low + size", "stack.low + size - 1"),
    ("handed out with no guard", "if (!guarded) return guarded.error();", ""),
    ("guarded a second time", "if (!stack.slab)", "if (true)"),
    ("map returned a slab all the same", "start == MAP_FAILED", "!start"),
    ("errno was not passed on", "Error{errno}", "Error{ENOMEM}"),
    ("room for the stacks alone", "pairs * pair", "pairs * size"),
    ("`count` is 85 instead of 64", "if (pairs > 64) pairs = 64;", ""),
    ("not MAP_PRIVATE", "MAP_PRIVATE", "MAP_SHARED"),
    ("not for reading and writing", "PROT_READ | PROT_WRITE", "PROT_READ"),
    ("`taken` has 64 bits set after 32", "1ULL << index", "1 << index"),
    ("have ever been taken", "touched |= taken", "touched = taken"),
    ("`in_use` is 0", "++in_use;", ""),
    ("`touched` has 64 bits set after 32 stacks were taken: is it done in 32 bits?",
     "touched |= taken", "touched |= 1 << index"),
    ("marked as used before its guard", "const Status guarded",
     "stack.slab = this; stack.low = guard + guard_size; const Status guarded"),
    ("clears the bit of another stack in `touched`", "touched |= taken", "touched = 1ULL << index"),
    ("a plain Stack is a copy", "Stack& stack", "Stack stack", "&stack;", "&stacks[index];"),
    ("not `in_use`", "while (taken >> index & 1) ++index;", "index = in_use;"),
    ("stacks and their guards take", "pairs * pair", "pairs * size + guard_size"),
]
