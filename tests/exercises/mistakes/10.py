"""Wrong edits of answers/10.cpp."""

QUICK = 0

MISTAKES = [
    ("the timeout starts again", "identity, deadline,", "identity, timeout.deadline(),"),
    ("retry spins", "errno == EINTR", "errno == EINTR || errno == EAGAIN"),
    ("a result of 0 is taken for a failure", "< 0)", "<= 0)"),
    ("waits after ECONNRESET", "if (errno != EAGAIN) return Error{errno};", ""),
    ("EINTR from the system call is passed on", "if (errno == EINTR) continue;", ""),
    ("the timeout is ignored", "= timeout.deadline();", "= never;"),
    ("after the wait has failed", "if (!woken) return woken.error();", ""),
    ("waits for POLLIN whatever", "readiness.events, 0", "POLLIN, 0"),
    ("waits only once", "while ((result", "for (int i = 0; i < 2 && (result", "< 0) {",
     "< 0; ++i) {"),
    ("leaves EAGAIN behind", "const KeepErrno keep;", ""),
]
