"""Wrong kernels, as edits of the reference. They are model-written.

Each names the check that it must fail, and what the diagnosis must say. That must be the first
failure, which is the one that a learner is shown, unless the mistake is `behind` an earlier check.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mistake:
    name: str
    check: str  # the start of its name
    says: str  # a regular expression
    edits: tuple  # old, new, old, new...
    switch_edits: tuple = ()
    behind: bool = False
    machine: str = ""  # if it can be made on only one


def mistake(name, check, says, *edits, **options):
    return Mistake(name, check, says, edits, **options)


CREATE_QUEUES = "push_back(&run_queue, &thread->in_queue);\n  return thread;"
CREATE_JUMPS_QUEUE = CREATE_QUEUES.replace("push_back", "insert_after")
WAKE_QUEUES = "thread->woken_by = cause;\n  push_back("
WAKE_JUMPS_QUEUE = WAKE_QUEUES.replace("push_back", "insert_after")
WAKE_LEAVES_QUEUE = "  take_out(&thread->in_queue);\n  take_out(&thread->in_sleep_queue);"
GUARD = "mprotect(mapping, page, PROT_NONE)"
LEAVE_NOTE = "if (!current->joinable) to_free = current;"
LAST_THREAD = "if (--living_threads == 0) exit(0);"
SLEEP = "  park(NULL, microseconds);"
SIGNAL = "if (first(&condition->waiters)) wake(first(&condition->waiters), TRACE_BY_THREAD);"
HAND_OVER = ("mutex->owner = first(&mutex->waiters);\n"
             "  if (mutex->owner) wake(mutex->owner, TRACE_BY_THREAD);")
HANG_UP = "if (events & (EPOLLHUP | EPOLLERR))"
ARM_FOR_WAIT = "if (arm(fd, EPOLL_CTL_MOD, events) != 0) return -1;"
ARM_AGAIN = "if (first(&fd->waiters)) arm(fd, EPOLL_CTL_MOD, 0);"
WAIT_IN_LINUX = "    wait_in_linux(timeout);\n"
READ = "const ssize_t count = read(fd->number, buffer, size);"
RETRY_READ = "if (count >= 0 || !should_retry(fd, POLLIN, timeout)) return count;"
LISTED_UNTIL_IT_RUNS = (  # a condition's waiter has a link of its own, which wake does not know
    "return park(&condition->waiters, timeout);",
    "Link link;\n  init_link(&link, current);\n  push_back(&condition->waiters, &link);\n"
    "  const int result = park(NULL, timeout);\n  take_out(&link);\n  return result;")
NO_EXIT = (LEAVE_NOTE + "\n  schedule();", "if (!current->joinable) to_free = current;\n"
           "  if (!returning) return;\n  schedule();",
           "  st_thread_exit(current->start(current->argument));",
           "  void* result = current->start(current->argument);\n  returning = true;\n"
           "  st_thread_exit(result);", "static int switches_since_idle;",
           "static int switches_since_idle;\nstatic bool returning;")

THREADS = [
    mistake("create_switches", "a new thread starts", "ran inside st_thread_create",
            CREATE_QUEUES, CREATE_QUEUES.replace("return", "st_thread_yield();\n  return")),
    mistake("no_argument", "a new thread starts", r"was to get the argument .* but got \(nil\)",
            ".argument = argument", ".argument = NULL"),
    mistake("never_queued", "a new thread starts", "has not started",
            CREATE_QUEUES, "return thread;"),
    mistake("current_set_late", "a new thread starts", "expected: the new thread to start.*"
            "jumped or returned to 0x0",
            "  current = next;\n", "", "  after_switch();\n  errno", "  current = self;\n  errno"),
    mistake("misaligned", "a new thread's stack is aligned", "misaligned by 8",
            "*--slots = 0;", "", machine="x86_64"),
    mistake("zero_float_mode", "a new thread can do floating", "float mode is mxcsr 0",
            "stmxcsr (%0); fnstcw 4(%0)", "", machine="x86_64"),
    mistake("lost_r13", "a thread comes back", "r13 is not restored", machine="x86_64",
            switch_edits=("pop     %r13", "add     $8, %rsp")),
    mistake("lost_rbp", "a thread comes back", "expected main's st_thread_yield to return next",
            machine="x86_64", switch_edits=("pop     %rbp", "add     $8, %rsp")),
    mistake("lost_x23", "a thread comes back", "x23 is not restored", machine="aarch64",
            switch_edits=("ldp     x23, x24", "ldp     x9, x24")),
    mistake("off_the_end", "a thread that returns", "expected: main to go on after.*returned",
            "st_thread_exit(current->start(current->argument));",
            "current->start(current->argument);", machine="x86_64"),
    mistake("unmaps_own_stack", "a thread that returns", "munmap the stack that it stands on",
            LEAVE_NOTE, "if (!current->joinable) free_thread(current);"),
    mistake("frees_own_stack", "a thread that returns", "free the stack that it stands on",
            "mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)",
            "aligned_alloc(page, size)", LEAVE_NOTE, "free(current->mapping);"),
    mistake("newest_first", "threads take turns", 'expected "abcMabc", got "cbaMcba"',
            CREATE_QUEUES, CREATE_JUMPS_QUEUE),
    mistake("main_has_no_handle", "st_thread_self", "gives NULL in main",
            "{ return current; }", "{ return current == &primordial ? NULL : current; }"),
    mistake("shared_errno", "each thread has its own errno", "errno is not kept",
            "errno = own_errno;", ""),
    mistake("children_jump_the_queue", "seeded programs that create", "order differs from Weft's",
            CREATE_QUEUES, f"if (current != &primordial) {{ {CREATE_JUMPS_QUEUE} }}\n"
            + CREATE_QUEUES),
    mistake("shared_rounding", "each thread has its own rounding", "rounding mode has leaked",
            machine="x86_64", switch_edits=("fldcw   4(%rsp)", "")),
    mistake("shared_sse_rounding", "each thread has its own rounding", "rounding mode has leaked",
            machine="x86_64", switch_edits=("ldmxcsr (%rsp)", "")),
    mistake("table_of_256", "a thousand threads", "st_thread_create returned NULL",
            "if (!thread) return NULL;", "if (!thread || living_threads > 256) return NULL;"),
    mistake("init_twice", "a second st_init", 'expected "a", got ""', "if (current) return 0;", ""),
    mistake("newest_first_in_seeded", "more seeded programs that create", "order differs",
            CREATE_QUEUES, CREATE_JUMPS_QUEUE, behind=True),
]

STACKS = [
    mistake("exit_returns", "st_thread_exit ends", "st_thread_exit returned", *NO_EXIT),
    mistake("size_ignored", "a stack is as large", "too small: with a stack_size of 1048576",
            "stack_size ? stack_size : default_stack_size", "default_stack_size"),
    mistake("no_guard", "below each stack", "there is no guard", GUARD, "0"),
    mistake("guard_on_top", "below each stack", "there is no guard",
            GUARD, "mprotect(mapping + size - page, page, PROT_NONE)",
            "(Thread*)(mapping + size) - 1", "(Thread*)(mapping + size - page) - 1"),
    mistake("never_freed", "an ended thread's stack", "stacks leak", LEAVE_NOTE, ""),
    mistake("note_overwritten", "an ended thread's stack", "stacks leak",
            "  after_switch();\n  st_thread_exit", "  st_thread_exit"),
    mistake("main_ends_all", "main may end first", "exited while a thread had still to finish",
            LAST_THREAD, "if (--living_threads == 0 || current == &primordial) exit(0);"),
    mistake("last_thread_aborts", "main may end first", "the last to call exit.*it aborted",
            LAST_THREAD, "--living_threads;"),
    mistake("exit_runs_the_newest", "seeded programs that exit", "order differs",
            LEAVE_NOTE, LEAVE_NOTE + "\n  Link* last = run_queue.previous;\n"
            "  if (last->thread) take_out(last), insert_after(&run_queue, last);", behind=True),
    mistake("odd_size_misaligns", "a stack_size need not", "stack is misaligned",
            "top - (uintptr_t)top % 16", "top", "first_frame((char*)thread)",
            "first_frame((char*)thread - (uintptr_t)thread % 16 - stack_size % 16)",
            machine="x86_64"),
    mistake("mmap_gives_null", "with no memory", "expected: st_thread_create to return NULL.*crash",
            "mapping == MAP_FAILED", "!mapping", f"if ({GUARD} != 0)", f"{GUARD};\n  if (0)"),
]

SLEEPING = [
    mistake("milliseconds", "st_utime counts", "st_utime moved by 1500$",
            "time.tv_sec * 1000000ULL + time.tv_nsec / 1000",
            "time.tv_sec * 1000ULL + time.tv_nsec / 1000000"),
    mistake("libc_sleep", "others run while", "did not run while main was in st_usleep",
            SLEEP, "  usleep(microseconds);"),
    mistake("wakes_a_little_early", "a sleep is never short", "ended early",
            "->deadline <= now)", "->deadline <= now + 1000)", "(timeout + 999) / 1000",
            "timeout / 1000"),
    mistake("wakes_late", "a sleep is never short", "ended late",
            "(timeout + 999) / 1000", "(timeout + 999999) / 1000000 * 1000"),
    mistake("spins", "a sleep is never short", "spins", WAIT_IN_LINUX, ""),
    mistake("rounds_down", "with nothing to run", "must be rounded up",
            "(timeout + 999) / 1000", "timeout / 1000"),
    mistake("ticks", "with nothing to run", "wakes for nothing|spins",
            "to_milliseconds(timeout));", "timeout ? 1 : 0);"),
    mistake("stale_clock", "a sleep counts from", "the clock is stale",
            "static void set_timer", "static st_utime_t last_clock;\nstatic void set_timer",
            "st_utime() + 1;", "(last_clock ? last_clock : st_utime()) + 100;",
            "  while (first(&sleep_queue) &&", "  last_clock = now;\n"
            "  while (first(&sleep_queue) &&"),
    mistake("unsorted", "sleepers wake earliest", 'expected "abcdeMabcdeM", got "caebd',
            "place->thread->deadline > current->deadline", "false"),
    mistake("unsigned_difference", "sleepers wake earliest", "others were overdue ended late",
            "deadline > now ? deadline - now : 0", "deadline - now", behind=True),
    mistake("trusts_the_wait", "a signal does not cut", "a signal made the wait.*ended early",
            WAIT_IN_LINUX, WAIT_IN_LINUX + "    if (timeout && timeout != NEVER && "
            "!descriptor_waiters) wake(first(&sleep_queue), TRACE_BY_TIMER);\n"),
    mistake("starves_sleepers", "busy threads do not starve a sleeper", "is starved",
            " || ++switches_since_idle > switches_per_idle_turn", ""),
    mistake("lone_yield_returns", "busy threads do not starve a sleeper", "only other thread",
            "void st_thread_yield(void) {",
            "void st_thread_yield(void) {\n  if (!first(&run_queue)) return;"),
    mistake("sleeps_twice", "seeded programs that sleep", "order differs",
            SLEEP, SLEEP + "\n" + SLEEP, behind=True),
    mistake("wall_clock", "setting the date", "date was set back.*ended late",
            "CLOCK_MONOTONIC", "CLOCK_REALTIME"),
    mistake("zero_returns", "a sleep of zero", 'expected "aM", got "M"',
            SLEEP, "  if (microseconds) park(NULL, microseconds);"),
    mistake("forever_wraps", "very long sleeps", "NO_TIMEOUT.: expected it to wait",
            "if (timeout >= NEVER - now) return;", "", SLEEP,
            "  set_timer(microseconds);\n  schedule();"),
    mistake("narrow_timeout", "very long sleeps", "72 minutes.*ended early",
            "now + timeout;", "now + (uint32_t)timeout;"),
    mistake("exits_when_none_runnable", "the program lasts", "exited while a thread had still",
            "    const st_utime_t timeout = time_to_spare();", "    if (primordial.ended && "
            "!first(&run_queue)) exit(0);\n    const st_utime_t timeout = time_to_spare();"),
    mistake("unsorted_in_seeded", "more seeded programs that sleep", "order differs",
            "place->thread->deadline > current->deadline", "false", behind=True),
]

SYNC = [
    mistake("signal_switches", "a signal wakes the longest", "st_cond_signal switched",
            SIGNAL, SIGNAL + "\n  st_thread_yield();"),
    mistake("signal_wakes_newest", "a signal wakes the longest", "woke the newest",
            "wake(first(&condition->waiters),", "wake(condition->waiters.previous->thread,"),
    mistake("signal_wakes_all", "a signal wakes the longest", "woke both",
            SIGNAL, SIGNAL.replace("if", "while", 1)),
    mistake("signal_remembered", "a signal with no waiter", "expected it to wait",
            "struct _st_cond {", "static int spare;\nstruct _st_cond {",
            SIGNAL, SIGNAL + " else spare = 1;", "  trace_park(TRACE_CONDITION",
            "  if (spare) return spare = 0;\n  trace_park(TRACE_CONDITION"),
    mistake("broadcast_wakes_one", "a broadcast wakes", 'expected "Mabc", got "Ma"',
            "while (first(&condition->waiters)) st_cond_signal", "st_cond_signal"),
    mistake("wrong_timeout_code", "a timed wait fails", "ETIME, but it is 110 .ETIMEDOUT",
            "fail(ETIME)", "fail(ETIMEDOUT)"),
    mistake("signal_spent_on_the_departed", "a timed wait fails", "a wake-up is lost",
            "struct _st_cond {", "static int departed;\nstruct _st_cond {",
            "return park(&condition->waiters, timeout);",
            "return park(&condition->waiters, timeout) ? ++departed, -1 : 0;",
            SIGNAL, "if (departed) return --departed;\n  " + SIGNAL),
    mistake("timer_not_cancelled", "a signal cancels", "timeout of a wait that was signalled",
            "  take_out(&thread->in_sleep_queue);",
            "  if (cause == TRACE_BY_TIMER) take_out(&thread->in_sleep_queue);"),
    mistake("timed_out_waiter_stays_listed", "when a timeout and a signal", "a wake-up is lost",
            *LISTED_UNTIL_IT_RUNS,
            SIGNAL, "Thread* waiter = first(&condition->waiters);\n"
            "  if (waiter) take_out(condition->waiters.next);\n"
            "  if (waiter && waiter->in_queue.next == &waiter->in_queue) "
            "wake(waiter, TRACE_BY_THREAD);"),
    mistake("queued_twice", "when a timeout and a signal", "queued twice",
            *LISTED_UNTIL_IT_RUNS,
            SIGNAL, "Thread* waiter = first(&condition->waiters);\n  if (!waiter) return 0;\n"
            "  take_out(condition->waiters.next);\n  take_out(&waiter->in_sleep_queue);\n"
            "  waiter->woken_by = TRACE_BY_THREAD;\n  Link* entry = malloc(sizeof *entry);\n"
            "  init_link(entry, waiter);\n  push_back(&run_queue, entry);",
            "  take_out(&next->in_queue);", "  if (next != idle) take_out(run_queue.next);"),
    mistake("lock_does_not_wait", "a mutex is held", "while main holds the mutex: expected it to",
            "if (!mutex->owner) {", "{"),
    mistake("no_hand_over", "unlocking hands", "there is no hand-over",
            HAND_OVER, "mutex->owner = NULL;\n  if (first(&mutex->waiters)) "
            "wake(first(&mutex->waiters), TRACE_BY_THREAD);",
            "return park(&mutex->waiters, NEVER);",
            "park(&mutex->waiters, NEVER);\n  return st_mutex_lock(mutex);"),
    mistake("result_dropped", "join waits", "but st_thread_join gave .nil",
            "  current->result = result;\n", ""),
    mistake("joiner_not_woken", "join waits", "after its thread has ended: expected it to return",
            "if (current->joiner) wake(current->joiner, TRACE_BY_THREAD);", ""),
    mistake("join_always_parks", "a zombie keeps", "has ended: expected it to return",
            "if (!thread->ended) {", "{"),
    mistake("deadlock_hangs", "a deadlock ends", "waits in Linux with no timeout",
            "timeout == NEVER && descriptor_waiters == 0", "false"),
    mistake("deadlock_succeeds", "a deadlock ends", "exits with 0", "abort();", "exit(0);"),
    mistake("woken_jump_the_queue", "seeded programs that lock", "order differs",
            WAKE_QUEUES, "thread->woken_by = cause;\n  (thread == current->joiner ? insert_after "
            ": push_back)("),
    mistake("anyone_unlocks", "misusing a mutex", "expected it to fail with EPERM",
            "if (mutex->owner != current) return fail(EPERM);", ""),
    mistake("two_joiners", "misusing join", "has a joiner: expected it to return",
            "if (thread->joiner) return fail(EINVAL);", ""),
    mistake("zombies_leak", "a joined thread's stack", "stacks leak.*joined",
            "  trace_reap(thread);\n  free_thread(thread);", ""),
    mistake("cancels_a_neighbour_too", "cancelling some timeouts", "half were cancelled.*waiting",
            "  take_out(&thread->in_sleep_queue);", "  if (cause != TRACE_BY_TIMER && "
            "living_threads > 100 && first(&thread->in_sleep_queue))\n"
            "    take_out(thread->in_sleep_queue.next);\n  take_out(&thread->in_sleep_queue);"),
    mistake("woken_first_in_seeded", "more seeded programs that lock", "order differs",
            WAKE_QUEUES, WAKE_JUMPS_QUEUE, behind=True),
]

EPOLL = [
    mistake("blocking_descriptor", "opening makes", "st_netfd_open left its descriptor blocking",
            " | O_NONBLOCK", ""),
    mistake("not_closed", "opening makes", "left the descriptor open",
            "return close(number);", "return 0;"),
    mistake("never_armed", "a thread waits for its own", "byte has come: expected it to return",
            ARM_FOR_WAIT, ""),
    mistake("epoll_ignores_timers", "a thread waits for its own", "waits in Linux with no timeout",
            "to_milliseconds(timeout));", "descriptor_waiters && timeout ? -1 : "
            "to_milliseconds(timeout));"),
    mistake("false_deadlock", "with only a descriptor", "from outside.*it aborted",
            " && descriptor_waiters == 0", ""),
    mistake("polls_without_waiting", "with only a descriptor", "spins",
            "if (timeout == NEVER) return -1;", "if (timeout == NEVER) return 0;"),
    mistake("poll_ignores_timeout", "a wait for a descriptor can", "expected it to return",
            "park(&fd->waiters, timeout)", "park(&fd->waiters, NEVER)"),
    mistake("zero_is_for_ever", "a wait for a descriptor can", "timeout of 0: expected it to",
            "park(&fd->waiters, timeout)", "park(&fd->waiters, timeout ? timeout : NEVER)"),
    mistake("edge_without_a_look", "a descriptor is ready for as long", "before the call: expected",
            "events | EPOLLONESHOT", "EPOLLIN | EPOLLOUT | EPOLLET", ARM_FOR_WAIT, "",
            ARM_AGAIN, ""),
    mistake("level_left_armed", "a ready descriptor that nobody", "spins while a socket is ready",
            "events | EPOLLONESHOT", "events"),
    mistake("writer_replaces_reader", "a reader and a writer", "beside a later one for POLLOUT",
            "events |= link->thread->wanted_events;",
            "if (!events) events = link->thread->wanted_events;"),
    mistake("not_armed_again", "a reader and a writer", "after the reader was woken",
            ARM_AGAIN, ""),
    mistake("wakes_all_kinds", "a reader and a writer", "has become readable: expected it to wait",
            "if (thread->wanted_events & events) wake", "wake"),
    mistake("missed_hang_up", "a hang-up wakes", "a hang-up is missed",
            HANG_UP, "if (events & EPOLLERR)"),
    mistake("missed_error", "a hang-up wakes", "an error is missed",
            HANG_UP, "if (events & EPOLLHUP)"),
    mistake("number_remembered", "a descriptor's number", "with a closed one's number",
            "if (arm(fd, EPOLL_CTL_ADD, 0) == 0) return fd;", "static bool added[1024];\n"
            "  if (added[osfd]) return fd;\n  added[osfd] = true;\n"
            "  if (arm(fd, EPOLL_CTL_ADD, 0) == 0) return fd;",
            ARM_FOR_WAIT, "arm(fd, EPOLL_CTL_MOD, events);"),
    mistake("starves_descriptors", "busy threads do not starve a descriptor", "is starved",
            WAIT_IN_LINUX, "    if (!first(&run_queue)) wait_in_linux(timeout);\n"),
    mistake("poll_hides_timeouts", "seeded programs that poll", "expected .*-1 from st_netfd_poll",
            "--descriptor_waiters;\n  return result;", "--descriptor_waiters;\n  return 0;",
            behind=True),
    mistake("one_waiter_only", "every reader", "one of three waits.*expected it to return",
            "if (thread->wanted_events & events) wake(thread, TRACE_BY_DESCRIPTOR);",
            "if (!(thread->wanted_events & events)) continue;\n"
            "    wake(thread, TRACE_BY_DESCRIPTOR);\n    if (first(&fd->waiters) && "
            "first(&fd->waiters)->wanted_events == thread->wanted_events) return;"),
    mistake("watch_outlives_timeout", "a wait that has timed out", "whose wait for it had timed",
            "  int number;\n", "  int number;\n  Thread* departed;\n",
            "  fd->number = osfd;", "  fd->number = osfd;\n  fd->departed = NULL;",
            "  --descriptor_waiters;", "  --descriptor_waiters;\n"
            "  fd->departed = result ? current : NULL;",
            "  " + HANG_UP, "  if (fd->departed) wake(fd->departed, TRACE_BY_DESCRIPTOR);\n  "
            + HANG_UP, behind=True),
    mistake("closes_under_a_waiter", "a descriptor with a waiter", "fail with EBUSY",
            "if (first(&fd->waiters)) return fail(EBUSY);", ""),
    mistake("drops_events", "hundreds of descriptors", "among 300: expected it to return",
            "i < count; ++i", "i < count && i < 32; ++i"),
    mistake("waiters_miscounted", "a deadlock is still seen", "waits in Linux with no timeout",
            "--descriptor_waiters;", "if (result == 0) --descriptor_waiters;"),
]

SOCKETS = [
    mistake("eagain_escapes", "st_read waits", "expected it to wait.*temporarily unavailable",
            RETRY_READ, "return count;"),
    mistake("waits_first", "st_read tries", "switched to another thread",
            READ, "if (st_netfd_poll(fd, POLLIN, timeout)) return -1;\n    " + READ),
    mistake("end_is_retried", "st_read ends", "after the far end has closed|spins",
            "if (count >= 0 || !should", "if (count == 0) errno = EAGAIN;\n"
            "    if (count > 0 || !should"),
    mistake("tries_twice", "a reader that finds", "taken the byte.*expected it to wait",
            RETRY_READ, RETRY_READ + "\n    return read(fd->number, buffer, size);"),
    mistake("short_write", "st_write sends", "a short write is not finished",
            "sent += count;", "return count;"),
    mistake("same_bytes_again", "st_write sends", "what came is not what st_write was given",
            "(const char*)bytes + sent", "bytes"),
    mistake("writer_waits_to_read", "st_write sends", "taken all that came: expected it to return",
            "should_retry(fd, POLLOUT", "should_retry(fd, POLLIN"),
    mistake("sigpipe", "writing to a closed", "SIGPIPE ended the program",
            "signal(SIGPIPE, SIG_IGN);", ""),
    mistake("send_to_a_pipe", "st_write and st_read work on a pipe", "only on sockets",
            "write(fd->number, (const char*)bytes + sent, size - sent)",
            "send(fd->number, (const char*)bytes + sent, size - sent, 0)"),
    mistake("accepted_blocks", "st_accept and st_connect", "st_accept left its descriptor blocking",
            "  return connection;", "  fcntl(number, F_SETFL, 0);\n  return connection;"),
    mistake("in_progress_fails", "st_accept and st_connect", "st_connect to a listener.*errno 115",
            "errno != EINPROGRESS", "errno != EAGAIN"),
    mistake("writable_is_connected", "st_connect reports", "fail with ECONNREFUSED",
            "return error ? fail(error) : 0;", "return 0;"),
    mistake("reads_one_byte", "seeded programs that read", "expected .*2 from st_read",
            "read(fd->number, buffer, size)", "read(fd->number, buffer, 1)"),
    mistake("one_deadline", "st_write times out", "reads every 10 ms: expected it to wait",
            "  size_t sent = 0;", "  size_t sent = 0;\n  const st_utime_t start = st_utime();",
            "should_retry(fd, POLLOUT, timeout)", "should_retry(fd, POLLOUT, timeout) || "
            "(st_utime() - start > timeout && fail(ETIME))"),
    mistake("accept_ignores_timeout", "st_accept can time out", "expected it to return",
            "(fd, POLLIN, timeout)) return NULL;", "(fd, POLLIN, NEVER)) return NULL;"),
    mistake("connect_ignores_timeout", "st_connect can time out", "expected it to return",
            "st_netfd_poll(fd, POLLOUT, timeout)", "st_netfd_poll(fd, POLLOUT, NEVER)"),
    mistake("retries_every_error", "st_read passes", "expected it to fail with ECONNRESET",
            "errno == EAGAIN &&", "errno != EPIPE &&"),
    mistake("one_byte_in_seeded", "more seeded programs that use", "order differs",
            "read(fd->number, buffer, size)", "read(fd->number, buffer, 1)", behind=True),
]

MISTAKES = THREADS + STACKS + SLEEPING + SYNC + EPOLL + SOCKETS
