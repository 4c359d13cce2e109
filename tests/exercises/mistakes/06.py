"""Wrong edits of answers/06.cpp."""

QUICK = 1

MISTAKES = [
    ("the woken thread went to the front of the queue", "  make_runnable(thread);\n",
     "  run_next(thread);\n"),
    ("the newest thread runs first", "*scheduler.run_queue.first;",
     "*scheduler.run_queue.last;"),
    ("still in the run queue", "scheduler.run_queue.remove(next);", ""),
    ("woken twice", "if (thread.state != State::parked) return;", ""),
    ("does not store the cause", "thread.cause = cause;", ""),
    ("still in its wait queue", "if (thread.waiting_in)", "if (false)"),
    ("must be State::runnable", "thread.state = State::runnable;", ""),
    ("schedule calls find_work first", " || !scheduler.run_queue.first", ""),
    ("watchful, but find_work is not called", "scheduler.watchful || ", ""),
    ("nobody is watchful", "scheduler.watchful || ", "true || "),
    ("is not State::running", "next.state = State::running;", ""),
    ("although the same thread goes on", "if (&self == &next) return;", ""),
    ("did not go through it", "if (next.detour)", "if (false)"),
]
