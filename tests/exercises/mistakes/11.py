"""Wrong edits of answers/11.cpp."""

QUICK = 1

MISTAKES = [
    ("the top 16 bytes were not copied", "thread.stack->high", "thread.stack->high - 16"),
    ("the 8 bytes at the stack pointer", "assign(bottom,", "assign(bottom + 8,",
     "memcpy(thread.context.stack_pointer,", "memcpy((char*)thread.context.stack_pointer + 8,"),
    ("writes above the top", "thread.stack->high", "thread.stack->high + 8"),
    ("share one buffer", "copies[thread.id].assign", "copies[0].assign", "= copies[thread.id]",
     "= copies[0]"),
    ("to another address", "memcpy(thread.context.stack_pointer", "memcpy(thread.stack->low"),
    ("below the stack pointer are copied too", "assign(bottom,", "assign(thread.stack->low,",
     "memcpy(thread.context.stack_pointer", "memcpy(thread.stack->low"),
    ("528 bytes were copied into a buffer for 512", "  copies[thread.id].assign",
     "  if (!thread.saved) resize_buffer(thread, thread.stack->high - bottom);\n"
     "  copies[thread.id].assign"),
]
