"""Wrong edits of answers/09.cpp. The wrong answers are model-written."""

QUICK = 1

MISTAKES = [
    ("only EPOLLERR and EPOLLHUP", "(events & EPOLLHUP)", "(events & (EPOLLHUP | EPOLLRDHUP))"),
    ("readable and writable in one report", "(events & watch.events)", "events == watch.events"),
    ("any one of the events", "(events & watch.events)",
     "(events & watch.events) == watch.events"),
    ("for a hang-up (EPOLLHUP)", " || (events & EPOLLHUP);", ";"),
    ("for an error (EPOLLERR):", "(events & EPOLLERR) || ", ""),
    ("only readable", "(events & watch.events)", "true"),
    ("only one of two readers", "wake(*thread, Cause::descriptor, fd);",
     "return wake(*thread, Cause::descriptor, fd);"),
    ("oldest first", "ready.push_back", "ready.push_front"),
    ("waits to write is not woken", "(events & watch.events)", "(events & EPOLLIN)"),
    ("with Cause::descriptor", ", Cause::descriptor, fd", ""),
    ("not asked for EPOLLOUT", " | EPOLLOUT", ""),
    ("level-triggered", "EPOLLET | ", ""),
    ("given to epoll_ctl is 0", "event.data.fd = fd;", ""),
    ("fails with EEXIST", "result != 0 && errno == EEXIST", "false"),
    ("but tell_epoll returns success", "if (result != 0) return Error{errno};", ""),
    ("a second epoll set", "epoll_event event{};",
     "epoll_event event{}; const int my_set = epoll_create(1);"),
    ("the number of one that was closed", "epoll_event event{};",
     "static bool seen[1024]; if (std::exchange(seen[fd], true)) return {}; epoll_event event{};"),
    ("for 0 ms, not for 1", "timeout + 999999", "timeout"),
    ("3000000 ms, not for 3", "(timeout + 999999) / 1000000", "timeout"),
    ("a timeout of 0 only looks", "(timeout + 999999) / 1000000", "timeout / 1000000 + 1"),
    ("for a timeout of `never`", "? -1", "? 0"),
    ("became readable together", "count-- != 0", "count != 0 && each == got"),
    ("-1 and EINTR", "if (count < 0) return;", ""),
    ("EPOLLONESHOT silences the descriptor", "EPOLLET", "EPOLLONESHOT"),
    ("3000 ms, not for 3", "(timeout + 999999) / 1000000", "(timeout + 999) / 1000"),
    ("with its own descriptor", "each->data.fd, each->events", "got->data.fd, got->events"),
    ("in elements, not bytes", "got, 8, limit", "got, sizeof got, limit"),
    ("`never` means no limit", "timeout == never ? -1 : ", ""),
    ("for 5 ms, not for 2147483647", "std::min<Nanos>(whole, INT32_MAX)", "whole"),
    ("asked for EPOLLRDHUP", "(events & watch.events)",
     "(events & watch.events & (EPOLLIN | EPOLLOUT))"),
    ("again after a signal", "if (count < 0) return;",
     "while (count < 0) count = epoll_wait(my_set, got, 8, limit);"),
]

# Edits that leave it right.
VARIANTS = [("epoll_wait(my_set, got, 8, limit)", "epoll_pwait(my_set, got, 1, limit, nullptr)")]
