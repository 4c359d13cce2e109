"""Wrong edits of answers/08.cpp."""

QUICK = 0

MISTAKES = [
    ("another thread can take it as well", "waiters.owner = next.id;", ""),
    ("the waiter is not woken", "wake(next);", ""),
    ("a later waiter got the mutex", "*waiters.first", "*waiters.last"),
    ("3 waiters were woken", "wake(next);", "while (waiters.first) wake(*waiters.first);"),
    ("returns when nobody waits", "if (waiters.empty()) return;", ""),
    ("still in the mutex's queue", "wake(next);", "make_runnable(next);"),
    ("to the only waiter; instead, it crashed", "wake(next);",
     "wake(next); waiters.owner = waiters.first->id;"),
]
