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

st_thread_t create(int joinable, int stack_size = 0) {
  st_thread_t handle = st_thread_create(echo, &token, joinable, stack_size);
  expect(handle, "st_thread_create returns null");
  expect(noted(""), "the new thread ran at once; its creator should go on");
  const Thread& last = *scheduler.all.last;
  expect(static_cast<void*>(handle) != &last || last.why.reason != Reason::suspended,
         "joinable = %d makes a coroutine, which never runs by itself: 0 means Role::detached, and "
         "every other value Role::joinable",
         joinable);
  expect(static_cast<void*>(handle) == scheduler.run_queue.last,
         "the handle is not the new thread");
  return handle;
}

const Thread& newest() { return *scheduler.run_queue.last; }

}  // namespace

CHECK("a thread is created, and runs when its turn comes") {
  create(1);
  expect(newest().argument == &token, "`arg` does not reach the thread");
  st_thread_yield();
  expect(noted("r"), "the thread's function never ran");
}

CHECK("it is joinable only if asked") {
  create(0);
  expect(!newest().kept, "a detached thread was made joinable, so its stack is never freed");
  create(1);
  expect(newest().kept, "a thread that should be joinable is detached");
  create(2);
  expect(newest().kept, "in C every value but 0 is true, but joinable = 2 gives a detached one");
}

CHECK("the stack has the size that was asked for") {
  create(0, 0);
  expect(newest().stack->size >= default_stack_size,
         "a stack_size of 0 means the default, but the stack has %zu KiB",
         newest().stack->size >> 10);
  create(0, 1 << 20);
  expect(newest().stack->size >= 1 << 20, "stack_size is ignored");
}

CHECK("a failure to create is null and errno") {
  expecting("a call that cannot succeed returns its error");
  errno = 0;
  expect(!st_thread_create(echo, nullptr, 0, -1), "a stack of -1 bytes must be refused");
  expect(errno != 0, "st_thread_create fails without setting errno");
  expect(errno == EINVAL, "a stack of -1 bytes must set errno to EINVAL, not %d", errno);
}

CHECK("a null function is refused") {
  this_thread();
  errno = 0;
  expect(!st_thread_create(nullptr, nullptr, 0, 0),
         "a null `start` is accepted, and the thread would crash when it ran");
  expect(errno == EINVAL, "a null `start` must set errno to EINVAL, not %d", errno);
  expect(scheduler.run_queue.empty(), "a null `start` is refused, but a thread is made anyway");
}

CHECK("join waits, gives the result, and frees the thread") {
  void* result = nullptr;
  st_thread_t handle = create(1);
  scheduler.run_queue.last->dispose = [](Thread&) {
    static int freed = 0;
    expect(++freed == 1,
           "the joined thread is freed twice: the kernel's join has reaped it already");
  };
  const int status = st_thread_join(handle, &result);
  expect(noted("r"), "st_thread_join returns before the thread has run");
  expect(status == 0, "a join that succeeds must return 0, not %d", status);
  if (result != &token) {
    void* not_null = &result;
    st_thread_join(st_thread_create(echo, &token, 1, 0), &not_null);
    expect(not_null != &token,
           "the thread's result is stored only if *result was not null before: it is `result` "
           "itself that may be null");
    fail("the thread's result is not stored in *result");
  }
  expect(scheduler.all.last == &this_thread(), "the joined thread stays a zombie for ever");
}

CHECK("a result of null is a result") {
  void* result = &token;
  const int status = st_thread_join(st_thread_create(echo, nullptr, 1, 0), &result);
  expect(status == 0, "a thread returned null, and its join is taken for a failure");
  expect(result == nullptr, "a thread returned null, and that is not stored in *result");
}

CHECK("the result may be thrown away") {
  st_thread_t handle = create(1);
  expecting("st_thread_join accepts a null `result`");
  expect(st_thread_join(handle, nullptr) == 0, "a join with a null `result` must succeed");
}

CHECK("a failure to join is -1 and errno") {
  void* result = &result;
  st_thread_t handle = create(0);
  expecting("a call that cannot succeed returns its error");
  errno = 0;
  const int status = st_thread_join(handle, &result);
  expect(status == -1, "joining a detached thread must return -1, not %d", status);
  expect(errno != 0, "st_thread_join fails without setting errno");
  expect(errno == EINVAL, "joining a detached thread must set errno to EINVAL, not %d", errno);
  expect(result == &result, "a join that failed overwrote *result");
}

CHECK("errno is the kernel's reason") {
  st_thread_t handle = create(1);
  interrupt(this_thread());
  expect(st_thread_join(handle, nullptr) == -1, "a join that is interrupted must return -1");
  expect(errno == EINTR, "a join that is interrupted must set errno to EINTR, not %d", errno);
  expect(st_thread_join(handle, nullptr) == 0, "after a join that failed, another must work");

  const rlimit no_more = {0, 0};
  if (setrlimit(RLIMIT_AS, &no_more) != 0 || st_thread_create(echo, nullptr, 0, 1 << 24)) return;
  expect(errno == ENOMEM, "with no memory for a stack, errno must be ENOMEM, not %d", errno);
}
