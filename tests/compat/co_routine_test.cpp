// co_routine.h, call by call.
#include <co_routine.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace {

// A coroutine that runs a lambda, and is released at the end of the scope.
struct Routine {
  explicit Routine(std::function<void()> function, stShareStack_t* stacks = nullptr)
      : body(std::move(function)) {
    stCoRoutineAttr_t attributes;
    attributes.share_stack = stacks;
    const auto run = [](void* self) -> void* {
      static_cast<Routine*>(self)->body();
      static_cast<Routine*>(self)->done = true;
      return nullptr;
    };
    EXPECT_EQ(co_create(&handle, &attributes, run, this), 0);
  }
  Routine(const Routine&) = delete;
  ~Routine() { co_release(handle); }
  operator stCoRoutine_t*() const { return handle; }

  std::function<void()> body;
  stCoRoutine_t* handle = nullptr;
  bool done = false;
};

void loop_until(const bool& flag) {
  co_eventloop(
      co_get_epoll_ct(), [](void* seen) { return *static_cast<bool*>(seen) ? -1 : 0; },
      const_cast<bool*>(&flag));
}

void nap(int milliseconds) { co_poll(co_get_epoll_ct(), nullptr, 0, milliseconds); }

class Libco : public testing::Test {
 protected:
  void TearDown() override { weft_free_sharestack(one_stack); }
  stShareStack_t* one_stack = co_alloc_sharestack(1, 128 << 10);
  std::string log;
};

TEST_F(Libco, ACoroutineRunsOnlyWhileResumed) {
  const Routine routine([&] {
    log += 'a';
    co_yield_ct();
    log += 'b';
  });
  nap(1);
  log += '0';
  co_resume(routine);
  nap(1);
  log += '1';
  co_resume(routine);
  EXPECT_EQ(log, "0a1b");
  EXPECT_TRUE(routine.done);
}

TEST_F(Libco, OneThatBlocksGoesBackToItsResumerAndOnByItself) {
  const Routine inner([&] {
    nap(1);
    log += 'i';
  });
  const Routine outer([&] {
    co_resume(inner);
    log += 'o';
  });
  co_resume(outer);
  log += 'm';
  loop_until(inner.done);
  EXPECT_EQ(log, "omi");
}

TEST_F(Libco, ResumesNestAThousandDeep) {
  for (stShareStack_t* stacks : {static_cast<stShareStack_t*>(nullptr), one_stack}) {
    std::vector<int> order;
    std::function<void(int)> descend = [&](int depth) {
      // On the heap: the coroutine uses it while this frame is evicted.
      const auto next = std::make_unique<Routine>(
          [&, depth] {
            const stCoRoutine_t* self = co_self();
            if (depth < 1000) descend(depth + 1);
            EXPECT_EQ(co_self(), self);
            order.push_back(depth);
          },
          stacks);
      co_resume(*next);
    };
    descend(1);
    ASSERT_EQ(order.size(), 1000U);
    for (int i = 0; i < 1000; ++i) ASSERT_EQ(order[i], 1000 - i);
  }
}

TEST_F(Libco, SharedStacksAreHandedOutInTurn) {
  stShareStack_t* three = co_alloc_sharestack(3, 0);
  std::vector<void*> frames;
  for (int i = 0; i < 6; ++i) {
    co_resume(Routine([&] { frames.push_back(__builtin_frame_address(0)); }, three));
  }
  weft_free_sharestack(three);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(frames[i], frames[i + 3]);
    EXPECT_NE(frames[i], frames[(i + 1) % 3]);
  }
}

TEST_F(Libco, ReleasingTheOccupantLeavesTheEvictedWhole) {
  const auto keeps = [&](char letter) {
    volatile char mine[200];
    for (volatile char& each : mine) each = letter;
    co_yield_ct();
    for (const char each : mine) ASSERT_EQ(each, letter);
    log += letter;
  };
  const Routine evicted([&] { keeps('e'); }, one_stack);
  co_resume(evicted);
  co_resume(Routine([&] { keeps('o'); }, one_stack));
  co_resume(evicted);
  EXPECT_EQ(log, "e");
}

TEST_F(Libco, AnEvictedPollfdIsLeftAlone) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Routine poller(
      [&] {
        pollfd wanted = {ends[0], POLLIN, 0};
        EXPECT_EQ(co_poll(co_get_epoll_ct(), &wanted, 1, -1), 1);
        EXPECT_EQ(wanted.revents, POLLIN);
      },
      one_stack);
  const Routine occupant(
      [&] {
        volatile char covers_it[8192];
        for (volatile char& each : covers_it) each = 'x';
        EXPECT_EQ(write(ends[1], "!", 1), 1);
        loop_until(poller.done);
        for (const char each : covers_it) ASSERT_EQ(each, 'x');
      },
      one_stack);
  co_resume(poller);
  co_resume(occupant);
  loop_until(occupant.done);
  for (const int fd : ends) close(fd);
}

TEST_F(Libco, ResetStartsAfreshFromAnyStop) {
  for (stShareStack_t* stacks : {static_cast<stShareStack_t*>(nullptr), one_stack}) {
    log.clear();
    const Routine routine(
        [&] {
          log += 'a';
          co_yield_ct();
          log += 'b';
          nap(1);
          log += 'c';
        },
        stacks);
    for (int resumes : {0, 1, 2, 2}) {
      co_reset(routine);
      while (resumes-- > 0) co_resume(routine);
    }
    loop_until(routine.done);
    co_reset(routine);
    co_resume(routine);
    EXPECT_EQ(log, "aababca");
  }
}

TEST_F(Libco, ConditionsWakeInOrderAndTimeOutQuietly) {
  stCoCond_t* condition = co_cond_alloc();
  const auto waits = [&](char name, int timeout) {
    EXPECT_EQ(co_cond_timedwait(condition, timeout), 0);
    log += name;
  };
  const Routine a([&] { waits('a', -1); }), b([&] { waits('b', 0); }, one_stack);
  const Routine c([&] { waits('c', 100'000); }, one_stack), timed([&] { waits('t', 1); });
  for (const Routine* each : {&timed, &a, &b, &c}) co_resume(*each);
  loop_until(timed.done);
  EXPECT_EQ(co_cond_free(condition), -1);
  EXPECT_EQ(errno, EBUSY);
  co_cond_signal(condition);
  loop_until(a.done);
  EXPECT_EQ(log, "ta");
  co_cond_broadcast(condition);
  EXPECT_EQ(co_cond_free(condition), 0);
  loop_until(c.done);
  EXPECT_EQ(log, "tabc");
}

TEST_F(Libco, TheEventLoopCallsBackEvenWithNothingToDo) {
  int calls = 0;
  co_eventloop(
      co_get_epoll_ct(), [](void* count) { return ++*static_cast<int*>(count) == 5 ? -1 : 1; },
      &calls);
  EXPECT_EQ(calls, 5);
}

TEST_F(Libco, EachCoroutineHasItsOwnSpecifics) {
  pthread_key_t key{};
  ASSERT_EQ(pthread_key_create(&key, nullptr), 0);
  const auto keeps = [&](const char* value) {
    EXPECT_EQ(co_getspecific(key), nullptr);
    EXPECT_EQ(co_setspecific(key, value), 0);
    co_yield_ct();
    log += static_cast<const char*>(co_getspecific(key));
  };
  co_setspecific(key, "main");
  const Routine a([&] { keeps("a"); }), b([&] { keeps("b"); }, one_stack);
  for (const Routine* each : {&a, &b, &a, &b}) co_resume(*each);
  EXPECT_EQ(log, "ab");
  EXPECT_STREQ(static_cast<const char*>(co_getspecific(key)), "main");
  EXPECT_EQ(co_getspecific(key), pthread_getspecific(key));
  pthread_key_delete(key);
}

TEST_F(Libco, EachOsThreadHasItsOwnLoop) {
  const stCoEpoll_t* mains = co_get_epoll_ct();
  std::thread([&] {
    EXPECT_NE(co_get_epoll_ct(), mains);
    const Routine routine([] { nap(1); });
    co_resume(routine);
    loop_until(routine.done);
  }).join();
}

TEST_F(Libco, StackSizeIsHonoured) {
  stCoRoutineAttr_t attributes;
  attributes.stack_size = 2 << 20;
  stCoRoutine_t* routine = nullptr;
  const auto deep = [](void* log) -> void* {
    volatile char large[1 << 20];
    large[0] = 'd';
    *static_cast<std::string*>(log) += large[0];
    return nullptr;
  };
  ASSERT_EQ(co_create(&routine, &attributes, deep, &log), 0);
  co_resume(routine);
  co_release(routine);
  EXPECT_EQ(log, "d");
}

TEST_F(Libco, BadArgumentsAreErrors) {
  stCoRoutine_t* routine = nullptr;
  EXPECT_EQ(co_create(&routine, nullptr, nullptr, nullptr), -1);
  for (const int count : {0, -1}) {
    errno = 0;
    EXPECT_EQ(co_alloc_sharestack(count, 4096), nullptr);
    EXPECT_EQ(errno, EINVAL);
  }
}

TEST_F(Libco, MisuseNamesTheCoroutineAndTheMistake) {
  const auto start = [](std::function<void()> body) {
    auto* routine = new Routine(std::move(body));
    weft_name_coroutine(*routine, "worker");
    co_resume(*routine);
    return routine->handle;
  };
  const auto cannot = [](const std::string& verb, const std::string& why) {
    return "weft: cannot " + verb + " coroutine [0-9]+ \"worker\": it " + why;
  };
  const auto resumes_its_resumer = [] {
    co_resume(Routine([outer = co_self()] { co_resume(outer); }));
  };
  EXPECT_DEATH(co_resume(start([] {})), cannot("resume", "has finished"));
  EXPECT_DEATH(co_resume(start([] { nap(-1); })), cannot("resume", "is blocked"));
  EXPECT_DEATH(start([] { co_resume(co_self()); }), cannot("resume", "is running"));
  EXPECT_DEATH(start(resumes_its_resumer), cannot("resume", "is running"));
  EXPECT_DEATH(start([] { co_release(co_self()); }), cannot("release", "is running"));
  EXPECT_DEATH(start([] { co_reset(co_self()); }), cannot("reset", "is running"));
  EXPECT_DEATH(co_yield_ct(), "cannot yield from thread 1 \"main\": it is not a coroutine");
  EXPECT_DEATH(co_resume(nullptr), "passes a null pointer as a coroutine");
}

}  // namespace
