#include <vector>

#include <stacks.hpp>
#include <waiting.hpp>

using namespace check;

KERNEL_CHECK("misusing a mutex or a condition is an error") {
  expecting("each misuse to fail at once");
  st_mutex_t mutex = st_mutex_new();
  expect_error(st_mutex_unlock(mutex), EPERM, "st_mutex_unlock of a free mutex");
  st_mutex_lock(mutex);
  begin([=] { return st_mutex_unlock(mutex); }).expect_failure(EPERM, "unlocking another's mutex");
  expect_error(st_mutex_destroy(mutex), EBUSY, "st_mutex_destroy of a locked mutex");
  expecting("st_mutex_lock by the owner to fail with EDEADLK");
  expect_error(st_mutex_lock(mutex), EDEADLK, "st_mutex_lock by the owner");

  expecting("a mutex and a condition to be destroyed once nobody uses them");
  st_cond_t condition = st_cond_new();
  begin([=] { return st_cond_wait(condition); });
  expect_error(st_cond_destroy(condition), EBUSY, "st_cond_destroy with a waiter");
  st_cond_signal(condition);
  st_mutex_unlock(mutex);
  let_others_run();
  expect(st_cond_destroy(condition) == 0, "st_cond_destroy failed, with no waiter left");
  expect(st_mutex_destroy(mutex) == 0, "st_mutex_destroy of a free mutex failed");
}

KERNEL_CHECK("misusing join is an error") {
  expecting("each misuse of st_thread_join to fail at once");
  const auto stay = [] { st_usleep(second); };
  const auto begin_join = [](st_thread_t thread) -> Call& {
    return begin([=] { return st_thread_join(thread, nullptr); });
  };
  begin_join(spawn(stay)).expect_failure(EINVAL, "joining a thread that is not joinable");
  st_thread_t wanted = spawn(stay, true);
  begin_join(wanted);
  begin_join(wanted).expect_failure(EINVAL, "joining a thread that has a joiner");
  const auto join_self = [] {
    expect_error(st_thread_join(st_thread_self(), nullptr), EDEADLK, "joining oneself");
    pass();
  };
  spawn(join_self, true);
  let_others_run();
  fail("joining oneself: expected EDEADLK, but it is still waiting");
}

KERNEL_CHECK("a joined thread's stack is freed or used again") {
  expecting("1,000 threads to be joined, with NULL for the result");
  std::set<char*> stacks;
  for (int i = 0; i < 1000; ++i) {
    st_thread_t thread = spawn([&] { stacks.insert(stack_here()); }, true);
    if (i % 2) st_thread_yield();
    st_thread_join(thread, nullptr);
  }
  expect(!stacks.empty(), "none of the threads ran");
  expect_given_back(stacks, "that were joined");
}

KERNEL_CHECK("cancelling some timeouts leaves the others on time") {
  expecting("200 timed waits to end, some by a signal");
  struct Waiter {
    st_cond_t condition;
    Micros timeout;
    Call* call;
    bool signalled;
  };
  std::vector<Waiter> waiters;
  for (int i = 0; i < 200; ++i) {
    st_cond_t condition = st_cond_new();
    const Micros timeout = second + random_below(10'000) * millisecond;
    Call& call = begin([=] { return st_cond_timedwait(condition, timeout); });
    waiters.push_back({condition, timeout, &call, random_below(2) == 0});
  }
  for (const Waiter& waiter : waiters) {
    if (waiter.signalled) st_cond_signal(waiter.condition);
  }
  st_usleep(12 * second);
  for (const Waiter& waiter : waiters) {
    if (waiter.signalled) {
      waiter.call->expect_result(0, "a signalled wait, among 200");
    } else {
      waiter.call->expect_timeout(waiter.timeout,
                                  "a timed wait, among 200 of which half were cancelled,");
    }
  }
}

KERNEL_CHECK("more seeded programs that lock, signal and join") { run_random_programs(4, 30); }
