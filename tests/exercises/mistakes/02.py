"""Wrong edits of answers/02.cpp."""

QUICK = 6

MISTAKES = [
    ("the stack is misaligned by 8 at the thread's entry", "top - 32", "top - 8"),
    ("the thread returned into nothing", "  yield();\n", ""),
    ("the frame lies above `top`", "top - 32 - sizeof frame", "top"),
    ("does not get its argument", "frame.argument = argument;", ""),
    ("returns into nothing", "frame.return_address = weft_thread_start;", ""),
    ("`function`, which is not set", "frame.function = function;", ""),
    ("float mode", "weft::store_float_mode(frame.float_mode);", ""),
    ("still alive", "threads[current].alive = false;", ""),
    ("not straight to main", "  yield();", "  switch_to(1);"),
]
