"""Wrong edits of answers/12.cpp. The wrong answers are model-written."""

QUICK = 0

MISTAKES = [
    ("it uses the shipped read_buffers", "if (size == 0) return 0;",
     "const iovec all = {buffer, size}; return count_to_c(read_buffers(fd, {&all, 1}, site));"),
    ("asked for O_NONBLOCK, but the hook waits", " || !is_blocking(fd)", ""),
    ("did not enable hooks was parked", "!hooks_enabled() || ", ""),
    ("the hook calls itself", "!is_blocking(fd)) return libc().read",
     "!is_blocking(fd)) return read"),
    ("would block every thread", "is_ready(fd, POLLIN)", "true"),
    ("not ETIME", "if (got.timed_out()) return fail(EAGAIN);", ""),
    ("may last into the next", "const timeval limit = socket_option<timeval>(fd, SO_RCVTIMEO);",
     "static timeval limit; socklen_t length = sizeof limit;"
     " getsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, &length);"),
    ("SO_RCVTIMEO is ignored", "timerisset(&limit)", "false"),
    ("work only on sockets", "is_ready(fd, POLLIN) ? libc().read(fd, buffer, size)",
     "true ? libc().recvfrom(fd, buffer, size, MSG_DONTWAIT, nullptr, nullptr)"),
    ("means no limit", "timerisset(&limit)", "true"),
    ("a timeout of 2 s", "timerisset(&limit)", "limit.tv_usec"),
    ("must give EINTR, not EAGAIN", "got.timed_out()", "!got"),
    ("must give ECONNRESET, not EAGAIN", "got.timed_out()", "!got && !got.interrupted()"),
    ("a read of 0 bytes", "if (size == 0) return 0;", ""),
    ("only the bits of O_ACCMODE", " & O_ACCMODE", ""),
    ("the writing end of a pipe", "== O_WRONLY", "== -1"),
    ("must come with its reason in errno", ": fail(EAGAIN);", ": -1;"),
    ("parks on a pipe, but on a socket", "== O_WRONLY) return fail(EBADF);",
     "!= O_RDONLY) return libc().read(fd, buffer, size);"),
    ("`length` must start as the size of a timeval",
     "const timeval limit = socket_option<timeval>(fd, SO_RCVTIMEO);",
     "timeval limit{}; socklen_t length = 0;"
     " getsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, &length);"),
    ("an earlier read's", "const timeval limit", "static const timeval limit"),
    ("nothing of one read's timeout may last",
     "const Timeout timeout = timerisset(&limit) ? to_timeout(limit) : forever;",
     "static Timeout timeout = forever; if (timerisset(&limit)) timeout = to_timeout(limit);"),
    ("a read of 0 bytes from the writing end", "  if (!hooks_enabled()",
     "  if (size == 0) return 0;\n  if (!hooks_enabled()"),
    ("a read of 1 byte", "size == 0", "size <= 1"),
]
