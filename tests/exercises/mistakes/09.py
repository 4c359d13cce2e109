"""Wrong edits of answers/09.cpp."""

QUICK = 0

MISTAKES = [
    ("hung up (EPOLLHUP)", " || (events & EPOLLHUP);", ";"),
    ("the pipe broke (EPOLLERR)", "(events & EPOLLERR) || ", ""),
    ("only readable", "(events & watch.events)", "true"),
    ("only one of two readers", "wake(*thread, Cause::descriptor, fd);",
     "return wake(*thread, Cause::descriptor, fd);"),
    ("the newest waiter was woken first", "push_back", "push_front"),
    ("waits to write is not woken", "(events & watch.events)", "(events & EPOLLIN)"),
    ("`drained` is still set", "descriptor.drained = false;", ""),
]
