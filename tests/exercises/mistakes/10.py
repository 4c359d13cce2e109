"""Wrong edits of answers/10.cpp. The wrong answers are model-written."""

QUICK = 1

MISTAKES = [
    ("without a last try", "++timeouts;", "return woken.error();"),
    ("the last try gave ECONNRESET", "++timeouts;",
     "result = call(); if (result < 0) return Error{ETIME}; break;"),
    ("the last try gave ECONNRESET", "errno != EAGAIN", "errno != EAGAIN && timeouts == 0"),
    ("the timeout starts again", "readiness, deadline,", "readiness, timeout.deadline(),"),
    ("retry spins", "errno == EINTR", "errno == EINTR || errno == EAGAIN"),
    ("a result of 0, the end of the file", "< 0)", "<= 0)"),
    ("waits after ECONNRESET", "if (errno != EAGAIN) return Error{errno};", ""),
    ("after EINTR from the system call", "if (errno == EINTR) continue;", ""),
    ("the timeout is ignored", "= timeout.deadline();", "= never;"),
    ("after the wait has failed", "++timeouts;", ""),
    ("must give ETIME", "Error{ETIME}", "Error{EAGAIN}"),
    ("the wait failed with EINTR", "return woken.error();", ""),
    ("failed with EBADF", "(!woken)", "(woken.interrupted())"),
    ("a write waits for", "(readiness, deadline", "({readiness.fd, POLLIN}, deadline"),
    ("every EAGAIN needs another wait",
     "if (woken.timed_out())", "if (woken || woken.timed_out())"),
    ("a timeout of zero", "int timeouts = 0;",
     "int timeouts = 0; if (timeout.is_zero()) return Error{ETIME};"),
    ("leaves EAGAIN behind", "const KeepErrno keep;", ""),
    ("must begin with give_way", "give_way(readiness, site)", "Status{}"),
    ("-1 is returned as a count", "ssize_t result", "std::size_t result"),
    ("the call's old errno", "return woken.error();", "return Error{errno};"),
    ("not a length", "timeout.deadline()", "timeout.length()"),
    ("is remembered", "const Nanos deadline", "static const Nanos deadline"),
    ("is remembered", "int timeouts", "static int timeouts"),
    ("not share one deadline", "const Nanos deadline", "static Nanos deadline; deadline"),
    ("not share the note of having timed out", "int timeouts", "static int timeouts; timeouts"),
    ("only a wait that timed out", "woken.timed_out()", "!woken"),
    ("it must be given `never`", "timeout.deadline()", "now()+timeout.length()"),
    ("is made 1 times, not twice", "if (timeouts > 0)", "if (timeouts > 0 || timeout.is_zero())"),
    ("waits after ENOBUFS", "errno != EAGAIN", "errno != EAGAIN && errno != ENOBUFS"),
    ("the time is still up", "if (errno == EINTR) continue;",
     "if (errno == EINTR) { timeouts = 0; continue; }"),
    ("without its `identity`", "(readiness, deadline",
     "({readiness.fd, readiness.events}, deadline"),
    ("must not change the deadline", "const Nanos deadline", "Nanos deadline", "EINTR) continue;",
     "EINTR) { deadline = timeout.deadline(); continue; }"),
    ("the clock does not", "if (woken.timed_out())", "if (now() >= deadline)"),
    ("the timeout was `forever`", "else if (!woken)", "else if (!woken && deadline != never)"),
]

# Edits that leave it right.
VARIANTS = [("const Status woken = wait_for_descriptor(readiness,",
             "const pollfd one = {readiness.fd, readiness.events, 0};"
             "const Status woken = weft::wait_for_descriptors({&one, 1}, readiness.identity,")]
