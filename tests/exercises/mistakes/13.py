"""Wrong edits of answers/13.cpp."""

QUICK = 0

MISTAKES = [
    ("accepts a null `result`", "if (result != nullptr) ", ""),
    ("0 means the default", "if (stack_size != 0) ", ""),
    ("joinable = 2", "joinable != 0", "joinable == 1"),
    ("st_thread_create fails without setting errno", "errno = made.error().code;", ""),
    ("must return -1", "return fail(joined.error().code)", "return joined.error().code"),
]
