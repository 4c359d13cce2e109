#include <st.h>
#include <sys/resource.h>

#include <check_threads.hpp>

using namespace check;
using namespace weft;

namespace {

int token = 0;

void* echo(void* argument) {
  note('r');
  return argument;
}

st_thread_t create(int joinable, int stack_size = 1 << 17, void* argument = &token) {
  this_thread();
  const ThreadId last_id = scheduler.last_id;
  expecting("st_thread_create makes a thread, and returns its handle");
  errno = 0;
  st_thread_t handle = st_thread_create(echo, argument, joinable, stack_size);
  const int code = errno;
  expect(noted(""),
         "the new thread ran at once: st_thread_create must only queue it, and its creator go on");
  expect(handle || scheduler.last_id == last_id,
         "st_thread_create makes the thread, but returns null: when the thread has been made, its "
         "handle must be returned");
  expect(handle || stack_size != 0,
         "st_thread_create refuses a stack_size of 0, but 0 means the default: only a negative one "
         "is refused");
  expect(handle,
         "st_thread_create returns null (errno: %s), and makes no thread, for a good `start`, %s "
         "`arg`, joinable = %d and a stack_size of %d: only a null `start` or a negative size is "
         "refused",
         error_name(code), argument ? "an" : "a null", joinable, stack_size);
  expect(scheduler.last_id != last_id,
         "the new thread is not admitted or queued, so it would never run: create_thread does "
         "that, and make_thread does not");
  expect(scheduler.last_id == last_id + 1,
         "one st_thread_create makes more than one thread: it must make just one, by one "
         "create_thread");
  const Thread& last = *scheduler.all.last;
  expect(static_cast<void*>(handle) == &last,
         "the handle is not the new thread: it must be handle_of the Thread* that is in this "
         "call's Result from create_thread");
  expect(last.why.reason != Reason::suspended,
         "joinable = %d makes a coroutine, which never runs by itself: 0 means Role::detached, and "
         "every other value Role::joinable",
         joinable);
  expect(&last == scheduler.run_queue.last,
         "the new thread is not at the back of the run queue, where create_thread puts it");
  return handle;
}

const Thread& newest() { return *scheduler.run_queue.last; }

// `what` should have been refused, with `code`.
void expect_errno(const char* function, const char* what, int code) {
  const int got = errno;
  expect(got != 0,
         "for %s, %s fails without setting errno, which is all that a C caller has: it must be %s, "
         "and a Result keeps its error to itself",
         what, function, error_name(code));
  expect(got == code,
         "for %s, %s must set errno to %s, not %s: the kernel's own reason, `error().code`, is "
         "passed on as it is",
         what, function, error_name(code), error_name(got));
}

void expect_join_to_fail(st_thread_t handle, const char* what, int code) {
  void* result = &result;
  const ThreadId last = scheduler.all.last->id;
  const Thread& thread = *reinterpret_cast<Thread*>(handle);
  const bool was_joinable = thread.kept;
  expecting("%s returns its error", what);
  errno = 0;
  const int status = st_thread_join(handle, &result);
  const KeepErrno keep;
  expect(status != 0 || code != EINTR,
         "st_thread_join goes on waiting after an interrupt, and succeeds, but must return -1 with "
         "EINTR");
  expect(status != 0,
         "%s fails in the kernel with %s, but st_thread_join returns 0: whenever join's Result is "
         "a failure, it must return -1",
         what, error_name(code));
  expect(status == -1, "%s must return -1, not %d: the reason goes in errno, and not in the result",
         what, status);
  expect_errno("st_thread_join", what, code);
  expect(result == &result,
         "a join that failed overwrote *result: a failure changes nothing but errno, and only a "
         "success may write there");
  expect(scheduler.all.last->id == last,
         "a join that failed has freed the thread: a failure changes nothing but errno");
  expect(thread.kept == was_joinable,
         "a join that failed has detached the thread: a failure changes nothing but errno");
  expect(!this_thread().interrupted,
         "a join fails with EINTR, and leaves the interrupt pending as well, so it counts twice");
}

}  // namespace

CHECK("a thread is created, and runs when its turn comes") {
  create(1);
  expect(newest().entry == echo,
         "`start` does not reach the thread: it is create_thread's `entry`");
  expect(newest().argument == &token,
         "`arg` does not reach the thread: it must be given to create_thread as it is");
  create(1, 1 << 17, nullptr);
}

CHECK("it is joinable only if asked") {
  const auto is_joinable = [](int joinable) { return create(joinable), newest().kept; };
  const bool for_0 = is_joinable(0), for_1 = is_joinable(1);
  expect(!for_0 || for_1,
         "joinable = 0 gives a joinable thread, and 1 a detached one: the test is the wrong way "
         "round");
  expect(!for_0,
         "joinable = 0 gives a joinable thread, whose stack is never freed: `joinable` must choose "
         "between Role::joinable and Role::detached");
  expect(for_1,
         "joinable = 1 gives a detached thread, which cannot be joined: `joinable` must choose the "
         "Role that create_thread is given");
  expect(newest().attachments.find<Joinable>(),
         "the thread is `kept`, but has nothing that join could wait on: a joinable thread must be "
         "made with Role::joinable");
  for (const int joinable : {2, -1, 256, 1 << 16, INT32_MIN}) {
    expect(is_joinable(joinable),
           "joinable = %d gives a detached thread, though 1 gives a joinable one: in C every value "
           "but 0 is true",
           joinable);
  }
  expect(!is_joinable(0),
         "after a joinable thread, joinable = 0 gives another: each call's Role must come from its "
         "own `joinable` alone");
}

CHECK("the stack has the size that was asked for") {
  create(0, 1 << 20);
  const std::size_t given = newest().stack->size;
  expect(given >= 1 << 20,
         "a stack_size of 1 MiB gives a stack of %zu KiB: stack_size is ignored or cut down, but "
         "must be passed on in Options",
         given >> 10);
  expect(given < 4 << 20,
         "a stack_size of 1 MiB gives a stack of %zu KiB: it is in bytes, as in Options",
         given >> 10);
  create(0, 0);
  expect(newest().stack->size >= default_stack_size,
         "a stack_size of 0 means the default, but the stack has %zu KiB: the kernel takes 0 "
         "literally, and must be given default_stack_size",
         newest().stack->size >> 10);
}

CHECK("each call has its own stack size") {
  const std::size_t usual = (*acquire_stack(default_stack_size))->size;
  create(0, 0);
  expect(newest().stack->size == usual,
         "a stack_size of 0 gives a stack of %zu KiB, but means the kernel's default_stack_size",
         newest().stack->size >> 10);
  for (const int size : {1 << 20, 1 << 14, 1}) {
    create(0, size);
    expect(newest().stack->size >= static_cast<std::size_t>(size),
           "after an earlier call with another size, a thread gets less stack than it asked for: "
           "each call's size must come from its own stack_size alone");
    create(1, 0);
    expect(newest().stack->size == usual,
           "after an earlier call with another size, a joinable thread's stack_size of 0 does not "
           "give the default: that holds for any thread, and nothing of one call's size may last "
           "into the next");
  }
}

CHECK("both kinds of thread get their function, argument and size") {
  for (const int joinable : {0, 1}) {
    const char* kind = joinable ? "joinable" : "detached";
    for (const int size : {0, 1, 1 << 14, 40'000, 200'001, (1 << 26) + 1}) {
      create(joinable, size);
      expect(
          newest().entry == echo && newest().argument == &token && newest().kept == bool(joinable),
          "with a stack_size of %d, a %s thread does not get its `start`, its `arg` and its Role: "
          "each is passed on, whatever the others are",
          size, kind);
      if (size == 0) continue;
      const std::size_t given = newest().stack->size, due = (*acquire_stack(size))->size;
      expect(given == due,
             "a %s thread asks for a stack_size of %d, and gets %s than the kernel gives for "
             "that: any stack_size but 0, small or large, must be passed on unchanged in Options",
             kind, size, given < due ? "less" : "more");
    }
  }
}

CHECK("a negative stack_size is refused") {
  this_thread();
  expecting("a call that cannot succeed returns its error");
  if_it_ends_in(Trouble::null_pointer,
                "create_thread failed, and st_thread_create uses its thread all the same: a failed "
                "Result's value must not be used");
  for (const int size : {-1, -(1 << 17), INT32_MIN}) {
    errno = 0;
    expect(!st_thread_create(echo, nullptr, size != -1, size),
           "a stack of %d bytes must be refused, with null and EINVAL, but st_thread_create "
           "returns a handle: only 0 means the default",
           size);
    expect_errno("st_thread_create", "a negative stack_size", EINVAL);
  }
  expect(scheduler.run_queue.empty(),
         "a negative stack_size is refused, but a thread is made anyway: a refusal must make none");
}

CHECK("a null function is refused") {
  this_thread();
  errno = 0;
  expect(!st_thread_create(nullptr, nullptr, 0, 0),
         "a null `start` is accepted, and the thread would crash when it ran: the kernel does not "
         "test that, so st_thread_create must");
  expect(
      errno == EINVAL,
      "a null `start` must set errno to EINVAL, but st_thread_create returns null with errno at %s",
      errno ? error_name(errno) : "its old value");
  expect(scheduler.run_queue.empty(),
         "a null `start` is refused, but a thread is made anyway: a refusal must make none");
}

CHECK("a refusal depends on neither the other arguments nor the old errno") {
  this_thread();
  for (const int joinable : {0, 1}) {
    for (const int size : {0, 1 << 17, -1}) {
      for (const auto function : {size < 0 ? echo : nullptr, decltype(&echo){}}) {
        errno = EDOM;
        expect(!st_thread_create(function, &token, joinable, size) && errno == EINVAL &&
                   scheduler.run_queue.empty(),
               "%s `start` with joinable = %d and a stack_size of %d must make no thread, and give "
               "null and EINVAL, whatever errno held before",
               function ? "a good" : "a null", joinable, size);
      }
    }
  }
}

CHECK("join waits, gives the result, and frees the thread") {
  void* result = nullptr;
  st_thread_t handle = create(1);
  scheduler.run_queue.last->dispose = [](Thread&) {
    static int freed = 0;
    expect(++freed == 1,
           "the joined thread is freed twice: the kernel's join has reaped it already");
  };

  expecting("st_thread_join waits in the kernel's join");
  const int status = st_thread_join(handle, &result);
  expect(noted("r"),
         "st_thread_join returns %d before the thread has run: it must wait for its end, by the "
         "kernel's join",
         status);
  expect(status == 0, "a join that succeeds must return 0, not %d", status);
  if (result != &token) {
    expect(!result,
           "*result gets something other than what the thread returned: that is the value in "
           "join's Result");
    void* not_null = &result;
    st_thread_join(st_thread_create(echo, &token, 1, 0), &not_null);
    expect(not_null != &token,
           "the thread's result is stored only if *result was not null before: it is `result` "
           "itself that may be null");
    fail(
        "the thread's result is not stored in *result: if `result` is not null, the value in "
        "join's Result must go where it points");
  }
  expect(scheduler.all.last == &this_thread(),
         "the joined thread stays a zombie for ever: `join` frees it, and wait_for_end only waits");
}

CHECK("join waits for as long as it takes") {
  const auto dawdle = [](void*) -> void* {
    return sleep_for(std::chrono::hours(1)), note('r'), nullptr;
  };
  void* result = nullptr;
  expecting("st_thread_join parks until the thread has ended");
  if_it_ends_in(Trouble::loop,
                "st_thread_join spins while its thread sleeps: it must park, by the kernel's join");
  st_thread_join(st_thread_create(dawdle, nullptr, 1, 0), &result);
  expect(noted("r"),
         "st_thread_join lets the thread have a turn, but returns before its end: it must park, by "
         "the kernel's join");
}

CHECK("a thread that has ended can be joined") {
  void* result = nullptr;
  st_thread_t handle = create(1);
  yield();
  expect(st_thread_join(handle, &result) == 0 && result == &token &&
             scheduler.all.last == &this_thread(),
         "a thread that has ended already is not joined like any other: its result must be stored, "
         "and it must be freed, and the kernel's join does both");
}

CHECK("two threads can be in a join at once") {
  rule(
      "each call's thread, `result` and outcome must be its own, since another may begin while it "
      "waits");
  const auto join_own = [] {
    int own = 0;
    void* result = nullptr;
    const auto dawdle = [](void* argument) { return yield(), argument; };
    const int status = st_thread_join(st_thread_create(dawdle, &own, 1, 0), &result);
    expect(status == 0 && result == &own,
           "of two joins that wait together, one does not get its own thread's result");
  };
  const Thread& other = start("other", join_own);
  join_own();
  while (!has_ended(other)) yield();
}

CHECK("a result of null is a result") {
  void* result = &token;
  const int status = st_thread_join(st_thread_create(echo, nullptr, 1, 0), &result);
  expect(status == 0,
         "a thread returned null, and its join is taken for a failure: the Result itself says "
         "whether it failed, not the value in it");
  expect(result == nullptr,
         "a thread returned null, and that is not stored in *result: a join that succeeds stores "
         "whatever value its Result has");
}

CHECK("the result may be thrown away") {
  st_thread_t handle = create(1);
  expecting("st_thread_join accepts a null `result`");
  if_it_ends_in(Trouble::null_pointer,
                "st_thread_join uses `result` although it is null: a caller may not want the "
                "result, and then `result` must be neither read through nor written through");
  expect(
      st_thread_join(handle, nullptr) == 0,
      "st_thread_join fails for a null `result`, which only means that the result is not wanted");
  expect(noted("r") && scheduler.all.last == &this_thread(),
         "with a null `result`, st_thread_join does not both wait for the thread and free it: it "
         "must still do that, and skip only the store");
}

CHECK("a thread that has ended is joined like any other, whatever the result") {
  rule(
      "a thread that has ended is freed by its join, and its result stored unless `result` is "
      "null");
  st_thread_t unwanted = create(1), empty = create(1, 0, nullptr);
  expecting("st_thread_join accepts a thread that has ended, even with a null `result`");
  yield();
  void* result = &token;
  expect(st_thread_join(empty, &result) == 0 && !result,
         "a thread has ended with null, and its join does not store that and return 0");
  expect(st_thread_join(unwanted, nullptr) == 0 && scheduler.all.last == &this_thread(),
         "with a null `result`, the join of a thread that has ended does not free it and return 0");
}

CHECK("a failure to join is -1 and errno") {
  expect_join_to_fail(create(0), "joining a detached thread", EINVAL);
}

CHECK("a join can fail with a null `result` too") {
  st_thread_t handle = create(0);
  errno = 0;
  expect(st_thread_join(handle, nullptr) == -1 && errno == EINVAL,
         "with a null `result`, joining a detached thread does not give -1 and EINVAL: a failure "
         "is reported whether or not the result is wanted");
}

CHECK("errno is the kernel's reason") {
  start("self",
        [] { expect_join_to_fail(st_thread_self(), "a thread's joining itself", EDEADLK); });
  yield();

  const rlimit no_more = {0, 0};
  if (setrlimit(RLIMIT_AS, &no_more) != 0) return;
  expecting("st_thread_create returns null when there is no memory, for either kind of thread");
  for (const int joinable : {0, 1}) {
    const ThreadId last_id = scheduler.last_id;
    errno = 0;
    const bool has_handle = st_thread_create(echo, nullptr, joinable, 1 << 24) != nullptr;
    if (scheduler.last_id != last_id) return;  // the limit is not enforced here
    expect(!has_handle,
           "with joinable = %d and no memory, no thread is made, but st_thread_create returns a "
           "handle: a failure is null",
           joinable);
    expect_errno("st_thread_create", "a stack that there is no memory for", ENOMEM);
  }
}

CHECK("an interrupt ends a join") {
  st_thread_t handle = create(1);
  interrupt(this_thread());
  rule(
      "an interrupt ends the wait, as it does in the kernel's `join`, and leaves the thread to be "
      "joined again");
  expect_join_to_fail(handle, "a join that is interrupted", EINTR);
  expect(st_thread_join(handle, nullptr) == 0, "after a join that failed, another fails too");
}

CHECK("an interrupt that comes during a join ends it") {
  rule(
      "an interrupt ends a join with EINTR, with a `result` or without, and even if the thread "
      "ends before the joiner runs again. The thread is left to be joined again");
  const auto pester = [](void* goes_on) -> void* {
    interrupt(scheduler.primordial);
    if (goes_on) sleep_for(std::chrono::seconds(1));
    return &token;
  };
  for (void* goes_on : {static_cast<void*>(&token), static_cast<void*>(nullptr)}) {
    st_thread_t handle = st_thread_create(pester, goes_on, 1, 0);
    expect_join_to_fail(handle, "a join that is interrupted", EINTR);
    void* result = nullptr;
    expect(st_thread_join(handle, &result) == 0 && result == &token,
           "after a join that was interrupted, another does not give the thread's result");
    handle = st_thread_create(pester, goes_on, 1, 0);
    expect(st_thread_join(handle, nullptr) == -1 && errno == EINTR,
           "with a null `result`, a join that is interrupted does not give -1 and EINTR");
    expect(st_thread_join(handle, nullptr) == 0, "after a join that failed, another fails too");
  }
}

CHECK("a thread has one joiner at a time") {
  static st_thread_t handle;
  handle = st_thread_create([](void*) -> void* { return yield(), nullptr; }, nullptr, 1, 0);
  start("second",
        [] { expect_join_to_fail(handle, "joining a thread that has a joiner", EINVAL); });
  expect(st_thread_join(handle, nullptr) == 0,
         "a second join, which fails, makes the first fail too");
}

CHECK("an old errno makes no difference") {
  rule("errno means something only after a failure: the Result says whether there was one");
  for (const int code : {EDOM, EINTR, EINVAL, ENOMEM}) {
    errno = code;
    st_thread_t handle = st_thread_create(echo, nullptr, 1, 0);
    expect(handle, "st_thread_create returns null when errno held %s before", error_name(code));
    errno = code;
    expect(st_thread_join(handle, nullptr) == 0, "st_thread_join fails when errno held %s before",
           error_name(code));
  }
}
