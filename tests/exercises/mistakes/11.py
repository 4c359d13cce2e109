"""Wrong edits of answers/11.cpp. The wrong answers are model-written."""

QUICK = 1

# Not yet a mistake: the answer with its copies in `thread.saved`.
GROW = "if (size > thread.capacity) resize_buffer(thread, size);"
IN_SAVED = ("copies[thread.id].assign(bottom, thread.stack->high);",
            "const std::size_t size = thread.stack->high - bottom;"
            + GROW + "std::memcpy(thread.saved, bottom, size);",
            "std::memcpy(thread.context.stack_pointer, copy.data(), copy.size());",
            "auto* to = static_cast<std::byte*>(thread.context.stack_pointer);"
            "std::memcpy(to, thread.saved, thread.stack->high - to);")

MISTAKES = [
    ("the top 16 bytes were not copied", "thread.stack->high", "thread.stack->high - 16"),
    ("the 8 bytes at the stack pointer", "assign(bottom,", "assign(bottom + 8,",
     "memcpy(thread.context.stack_pointer,", "memcpy((char*)thread.context.stack_pointer + 8,"),
    ("writes above the top", "thread.stack->high", "thread.stack->high + 8"),
    ("share one buffer", "copies[thread.id].assign", "copies[0].assign", "= copies[thread.id]",
     "= copies[0]"),
    ("source or its destination", *IN_SAVED, "std::memcpy(to, thread.saved,",
     "std::memcpy(to, (char*)thread.saved + thread.capacity - (thread.stack->high - to),"),
    ("at another address", "memcpy(thread.context.stack_pointer", "memcpy(thread.stack->low"),
    ("below the stack pointer are copied too", "assign(bottom,", "assign(thread.stack->low,",
     "memcpy(thread.context.stack_pointer", "memcpy(thread.stack->low"),
    ("528 bytes to save, but leaves a buffer for 512", "  copies[thread.id].assign",
     "  if (!thread.saved) resize_buffer(thread, thread.stack->high - bottom);\n"
     "  copies[thread.id].assign"),
    ("there is nobody to evict", "if (old != nullptr) ", ""),
    ("is null, not `next`", "next.home().occupant = &next;", ""),
    ("a thread that has run before", "is_new ?", "true ?"),
    ("not given a first frame", "is_new ?", "false ?"),
    ("the occupant's frames were not saved", "if (old != nullptr) evict(*old);", ""),
    ("saved only after", "if (old != nullptr) evict(*old);", "", "next.home().occupant = &next;",
     "if (old) evict(*old); next.home().occupant = &next;"),
    ("before a first frame was made", "old != nullptr", "old && !is_new"),
    ("evict clears it", "  next.home().occupant = &next;", "", "  if (old !=",
     "  next.home().occupant = &next; if (old !="),
    ("copies the wrong way", *IN_SAVED, "memcpy(to, thread.saved,", "memcpy(thread.saved, to,"),
    ("resize_buffer keeps nothing", *IN_SAVED, GROW, "if (!thread.saved) " + GROW,
     "bottom, size);", "bottom, size); " + GROW),
    ("all `capacity` bytes", *IN_SAVED, "thread.stack->high - to)", "thread.capacity)"),
    ("no buffer until resize_buffer makes one", *IN_SAVED, GROW, ""),
    ("evicted, not `next`", "evict(*old)", "evict(next)"),
    ("past the top of the stack", *IN_SAVED, "thread.stack->high - bottom",
     "bottom - thread.stack->low"),
    ("still points to it", *IN_SAVED, "thread.stack->high - to);",
     "thread.stack->high - to); free(thread.saved);"),
    ("here over 65,536", "copy.size());", "(unsigned short)copy.size());"),
    ("a second stack", "next.home().occupant = &next;",
     "static SharedStack& home = next.home(); home.occupant = &next;"),
    ("parked or runnable", "old != nullptr", "old && old->state != State::runnable"),
    ("writes outside the frames", "  is_new ?",
     "  std::memset(next.stack->low, 0, next.stack->size);\n  is_new ?"),
]

# Edits that leave it right.
VARIANTS = [(*IN_SAVED, "thread.stack->high - to);", "thread.stack->high - to);"
             "std::free(thread.saved); thread.saved = nullptr; thread.capacity = 0;")]
