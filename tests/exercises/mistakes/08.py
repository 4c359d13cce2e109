"""Wrong edits of answers/08.cpp. The wrong answers are model-written."""

QUICK = 1

PASS_ON = "if (!woken) unlock();"

MISTAKES = [
    ("although its caller holds the mutex", PASS_ON, ""),
    ("neither reported nor pending", PASS_ON, "if (waiters_.owner == this_thread().id) return {};"),
    ("lock_for has changed the owner", PASS_ON, "if (!woken) hand_over(waiters_);"),
    ("its caller does not hold the mutex", "return woken;", "return {};"),
    ("does not fail with ETIME", "return woken;", "return woken ? woken : Error{EINTR};"),
    ("still waits after its time has run out", "timeout, site);", "never, site);"),
    ("still waits after an interrupt", "{Reason::mutex}", "{Reason::mutex, false}"),
    ("does not park in the mutex's queue", "&waiters_,", "nullptr,"),
    ("does not take a free mutex at once", "if (try_lock()) return {};", ""),
    ("must fail with EDEADLK", "return Error{EDEADLK};", "return {};"),
    ("a try_lock that failed has changed the owner", "if (is_free) ", ""),
    ("another thread's mutex", "this_thread().id != waiters_.owner", "!locked()"),
    ("must never switch", "return Status{};", "yield(); return Status{};"),
    ("another thread can take it as well", "waiters.owner = next.id;", ""),
    ("the waiter is not woken", "wake(next);", ""),
    ("ahead of the longest one", "*waiters.first", "*waiters.last"),
    ("more than one waiter", "wake(next);", "wake_all(waiters);"),
    ("an empty queue's `first` is null", "if (waiters.empty()) return;", ""),
    ("still in the mutex's queue", "wake(next);", "make_runnable(next);"),
    ("refuses a free mutex because an interrupt is pending", "if (try_lock())",
     "if (Status calm = check_interrupt(this_thread()); !calm) return calm; if (try_lock())"),
    ("on a timeout of zero", "if (try_lock())",
     "if (timeout.is_zero()) return Error{ETIME}; if (try_lock())"),
    ("takes an interrupt for a timeout", "return woken;", "return woken ? woken : Error{ETIME};"),
    ("no longer `first`", "waiters.owner = next.id;", "", "wake(next);",
     "wake(next); if (waiters.first) waiters.owner = waiters.first->id;"),
    ("not of the running thread", "= next.id", "= this_thread().id"),
    ("must stay as hand_over sets it", "  hand_over(waiters_);\n",
     "hand_over(waiters_); waiters_.owner=0;"),
    ("a bare number as a time on the clock", "timeout, site);", "timeout.length(), site);"),
]
