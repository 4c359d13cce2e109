"""Wrong edits of answers/10.cpp. The wrong answers are model-written."""

QUICK = 1

MISTAKES = [
    ("without a last try", "++timeouts;", "return woken.error();"),
    ("the last try gave EINTR", "++timeouts;",
     "result = call(); if (result < 0) return Error{ETIME}; break;"),
    ("the last try gave ECONNRESET", "errno != EAGAIN", "errno != EAGAIN && timeouts == 0"),
    ("the timeout starts again", "readiness, deadline,", "readiness, timeout.deadline(),"),
    ("retry spins", "errno == EINTR", "errno == EINTR || errno == EAGAIN"),
    ("a result of 0 is taken for a failure", "< 0)", "<= 0)"),
    ("waits after ECONNRESET", "if (errno != EAGAIN) return Error{errno};", ""),
    ("EINTR from the system call is passed on", "if (errno == EINTR) continue;", ""),
    ("the timeout is ignored", "= timeout.deadline();", "= never;"),
    ("after the wait has failed", "++timeouts;", ""),
    ("must give ETIME", "Error{ETIME}", "Error{EAGAIN}"),
    ("an interrupt from another thread", "return woken.error();", ""),
    ("failed with EBADF", "(!woken)", "(woken.interrupted())"),
    ("is POLLOUT and there is room", "(readiness, deadline", "({readiness.fd, POLLIN}, deadline"),
    ("needs a second wait", "if (woken.timed_out())", "if (woken || woken.timed_out())"),
    ("a timeout of zero", "int timeouts = 0;",
     "int timeouts = 0; if (timeout.is_zero()) return Error{ETIME};"),
    ("leaves EAGAIN behind", "const KeepErrno keep;", ""),
    ("must begin with give_way", "give_way(readiness, site)", "Status{}"),
    ("test it while it is signed", "ssize_t result", "std::size_t result"),
    ("the call's old errno", "return woken.error();", "return Error{errno};"),
    ("not a length", "timeout.deadline()", "timeout.length()"),
    ("is remembered", "const Nanos deadline", "static const Nanos deadline"),
    ("is remembered", "int timeouts", "static int timeouts"),
    ("they share one deadline", "const Nanos deadline", "static Nanos deadline; deadline"),
    ("only a wait that timed out", "woken.timed_out()", "!woken"),
]
