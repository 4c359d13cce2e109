"""Wrong edits of answers/05.cpp."""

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
]
