"""Wrong edits of answers/07.cpp."""

QUICK = 2

MISTAKES = [
    ("the idle thread spins", "wait_until(deadline);", "wait_until(0);"),
    ("the sleeper woke early", "wake_due(now())", "wake_due(deadline)"),
    ("the sleeper woke late", "wait_until(deadline);", "wait_until(deadline + 5'000'000);"),
    ("the idle thread polls", "wait_until(deadline);", "wait_until(now() + 100'000);"),
    ("the sleeper is not woken", "sleep_queue->wake_due(now());", ""),
    ("blocks although a thread is runnable", "if (has_work())", "if (false)"),
    ("although a timer is set", "wait_until(deadline);", "wait_until(never);"),
    ("an event could still come", " || awaits_events()", ""),
    ("call idle.standstill", "idle.standstill();", "wait_until(never);"),
    ("sleeps in libc", "wait_until(deadline);", "timespec t{0, 1}; nanosleep(&t, nullptr);"),
]
