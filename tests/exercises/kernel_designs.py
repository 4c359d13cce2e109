"""Sound kernels of other designs, as edits of the reference: old, new, old, new..."""

from kernel_mistakes import ARM_AGAIN, ARM_FOR_WAIT, LEAVE_NOTE, WAIT_IN_LINUX

EPOLL_WAIT = "epoll_wait(epoll, ready, 64, to_milliseconds(timeout))"
TIMESPEC = "struct timespec time = {timeout / 1000000, timeout % 1000000 * 1000};\n"
BEGIN_WAIT = "  trace_idle_begin(timeout);\n"
MMAP = "mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)"
UNMAP = "if (thread->mapping) munmap(thread->mapping, thread->mapping_size);"

DESIGNS = {
    "scheduler_loop": (
        "if (!next || ++switches_since_idle > switches_per_idle_turn)",
        "if (!next || self != idle)"),
    "no_idle_thread": (
        "static void schedule(void) {", "static void idle_turn(void);\n"
        "static void schedule(void) {\n  const int kept = errno;\n"
        "  while (!first(&run_queue) || ++switches_since_idle > 500) idle_turn();\n  errno = kept;",
        "if (!next || ++switches_since_idle > switches_per_idle_turn) next = idle;", "",
        "static void* idle_main(void* unused) {\n  for (;;) {", "static void idle_turn(void) {\n{",
        "    schedule();\n  }\n  return unused;", "}", "make_thread(idle_main, NULL, "
        "default_stack_size)", "&primordial"),
    "unsorted_sleepers": (
        "place->thread->deadline > current->deadline", "false",
        "static void wake_sleepers(void) {", "static void earliest_to_front(void) {\n"
        "  Link* best = sleep_queue.next;\n  if (!best->thread) return;\n"
        "  for (Link* link = best; link->thread; link = link->next)\n"
        "    if (link->thread->deadline < best->thread->deadline) best = link;\n"
        "  take_out(best);\n  insert_after(&sleep_queue, best);\n}\n"
        "static void wake_sleepers(void) {",
        "  while (first(&sleep_queue) &&", "  while (earliest_to_front(), first(&sleep_queue) &&",
        "  if (first(&run_queue)) return 0;", "  earliest_to_front();\n"
        "  if (first(&run_queue)) return 0;"),
    "one_sleeper_a_turn": ("  while (first(&sleep_queue) &&", "  if (first(&sleep_queue) &&"),
    "edge_triggered": (
        "events | EPOLLONESHOT", "EPOLLIN | EPOLLOUT | EPOLLET", ARM_AGAIN, "", ARM_FOR_WAIT,
        "if (poll(&(struct pollfd){fd->number, events}, 1, 0) > 0) return 0;"),
    "level_triggered": (
        "  struct epoll_event event = {.events = events | EPOLLONESHOT,",
        "  epoll_ctl(epoll, EPOLL_CTL_DEL, fd->number, NULL);\n  if (!events) return 0;\n"
        "  operation = EPOLL_CTL_ADD;\n  struct epoll_event event = {.events = events,",
        ARM_AGAIN, "arm(fd, EPOLL_CTL_MOD, 0);"),
    "timerfd": (
        "#include <sys/mman.h>", "#include <sys/mman.h>\n#include <sys/timerfd.h>",
        BEGIN_WAIT, "  static int timer;\n  if (!timer) {\n"
        "    timer = timerfd_create(CLOCK_MONOTONIC, 0);\n"
        "    epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &(struct epoll_event){EPOLLIN});\n  }\n"
        + TIMESPEC + "  if (timeout == NEVER) time = (struct timespec){0};\n"
        "  timerfd_settime(timer, 0, &(struct itimerspec){.it_value = time}, NULL);\n",
        "to_milliseconds(timeout));", "timeout ? -1 : 0);",
        "++i) wake_waiters", "++i) if (ready[i].data.ptr) wake_waiters"),
    "epoll_pwait2": (
        BEGIN_WAIT, TIMESPEC, EPOLL_WAIT,
        "epoll_pwait2(epoll, ready, 64, timeout == NEVER ? NULL : &time, NULL)"),
    "select_on_epoll": (
        BEGIN_WAIT, "  fd_set set;\n  FD_ZERO(&set);\n  FD_SET(epoll, &set);\n"
        "  struct timeval time = {timeout / 1000000, timeout % 1000000};\n"
        "  select(epoll + 1, &set, NULL, NULL, timeout == NEVER ? NULL : &time);\n",
        "to_milliseconds(timeout));", "0);"),
    "nanosleep_until_a_descriptor_is_used": (
        WAIT_IN_LINUX, TIMESPEC + "    if (!descriptor_waiters) nanosleep(&time, NULL);\n"
        "    else wait_in_linux(timeout);\n"),
    "stack_pool": (
        "static void free_thread", "static Thread* pool;\nstatic void free_thread",
        UNMAP, "if (!thread->mapping) return;\n  thread->joiner = pool;\n  pool = thread;",
        MMAP, f"pool && pool->mapping_size == size ? pool->mapping : {MMAP};\n"
        "  if (pool && mapping == pool->mapping) pool = pool->joiner"),
    "stacks_from_malloc": (
        MMAP, "aligned_alloc(page, size)", "mapping == MAP_FAILED", "!mapping", UNMAP,
        "if (thread->mapping) mprotect(thread->mapping, 1, PROT_READ | PROT_WRITE);\n"
        "  free(thread->mapping);"),
    "freed_by_the_next_to_end": (
        "  after_switch();\n  errno", "  errno", "  after_switch();\n  st_thread", "  st_thread",
        LEAVE_NOTE, "after_switch();\n  " + LEAVE_NOTE),
    "no_sigpipe_by_flag": (
        "signal(SIGPIPE, SIG_IGN);", "",
        "write(fd->number, (const char*)bytes + sent, size - sent)",
        "getsockname(fd->number, &(struct sockaddr){0}, &(socklen_t){0}) == 0"
        " ? send(fd->number, (const char*)bytes + sent, size - sent, MSG_NOSIGNAL)"
        " : write(fd->number, (const char*)bytes + sent, size - sent)"),
}
