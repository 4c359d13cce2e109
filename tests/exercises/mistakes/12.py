"""Wrong edits of answers/12.cpp."""

QUICK = 0

MISTAKES = [
    ("asked for O_NONBLOCK, but the hook waits", " || !is_blocking(fd)", ""),
    ("did not enable hooks was parked", "!hooks_enabled() || ", ""),
    ("it overflowed its stack", "!is_blocking(fd)) return libc().read",
     "!is_blocking(fd)) return read"),
    ("and blocked every thread", "is_ready(fd, POLLIN)", "true"),
    ("not ETIME", "if (got.timed_out()) return fail(EAGAIN);", ""),
    ("SO_RCVTIMEO is ignored", "BlockingCall(fd, POLLIN, site).time_left()", "forever"),
    ("recv works only on sockets", "is_ready(fd, POLLIN) ? libc().read(fd, buffer, size)",
     "true ? libc().recvfrom(fd, buffer, size, MSG_DONTWAIT, nullptr, nullptr)"),
]
