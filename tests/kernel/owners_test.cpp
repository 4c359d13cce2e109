// What becomes of a signal, a Task or a Coroutine when something cuts in.
#include <array>
#include <future>
#include <istream>
#include <optional>
#include <thread>

#include "kernel/support/harness.hpp"

using namespace harness;
using namespace weft;

TEST(Signals, PassOnFromAWaiterThatIsInterrupted) {
  Condition more;
  Task first = spawn([&] { return code(more.wait()); });
  Task second = spawn([&] { return code(more.wait()); });
  yield();
  more.signal();
  first.interrupt();
  EXPECT_EQ(first.join(), EINTR);
  EXPECT_EQ(second.join(), 0);
}

TEST(Signals, PassOnFromACoroutineThatIsDestroyed) {
  Condition more;
  std::optional<Coroutine> first(std::in_place, [&] { more.wait(); });
  first->resume();
  Task second = spawn([&] { return code(more.wait()); });
  yield();
  more.signal();
  first.reset();
  EXPECT_EQ(second.join(), 0);
}

TEST(Signals, PassOnFromACoroutineThatIsReleased) {
  static Condition more;
  const auto wait_for_more = [](void*) -> void* { return more.wait(), nullptr; };
  Thread& first = *create_thread(wait_for_more, nullptr, Role::coroutine).value();
  resume(first);
  Task second = spawn([] { return code(more.wait()); });
  yield();
  more.signal();
  release(first);
  EXPECT_EQ(second.join(), 0);
}

TEST(Signals, ThatWereSeenDoNotPassOnLater) {
  use_virtual_clock();
  Condition more;
  Task first = spawn([&] { return more.wait(), code(sleep_for(1h)); });
  Task second = spawn([&] { return code(more.wait(1s)); });
  yield();
  more.signal();
  yield();
  first.interrupt();
  EXPECT_EQ(second.join(), ETIME);
}

TEST(Signals, MayOutliveTheirCondition) {
  auto more = std::make_unique<Condition>();
  Task first = spawn([&] { return code(more->wait()); });
  Task second = spawn([&] { return code(more->wait()); });
  yield();
  more->signal();
  more->signal();
  more.reset();
  Condition* reused = (more = std::make_unique<Condition>()).get();
  Thread& third = launch([=] { reused->wait(); });
  scheduler.run_queue.remove(third), third.state = State::parked, run_next(third);
  first.interrupt();
  EXPECT_EQ(first.join(), EINTR);
  EXPECT_TRUE(reused->has_waiters());
  reused->signal();
}

TEST(Owners, AnExceptionInterruptsATaskOnItsWay) {
  int woken = 0;
  const auto fail = [&] {
    const Task server = spawn([&] { woken = code(sleep_for(1h)); });
    throw std::runtime_error("no such port");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  EXPECT_EQ(woken, EINTR);
}

TEST(Owners, AndTheTasksThatItJoins) {
  for (const bool has_started : {false, true}) {
    int woken = 0, tidied = -1;
    const auto serve = [&] {
      const Task ticker = spawn([] { sleep_for(1h); });
      woken = spawn([] { return spawn([] { return code(sleep_for(1h)); }).join(); }).join();
      sleep_for(1h);
      tidied = spawn([] { return code(sleep_for(1ms)); }).join();
    };
    const auto fail = [&] {
      const Task server = spawn(serve);
      if (has_started) sleep_for(1ms);
      throw std::runtime_error("no such port");
    };
    EXPECT_THROW(fail(), std::runtime_error);
    EXPECT_EQ(woken, EINTR);
    EXPECT_EQ(tidied, 0);
  }
}

TEST(Owners, AndATaskWhoseCallsNeverWait) {
  for (const bool writes : {false, true}) {
    File zeros = File::adopt(open("/dev/zero", O_RDWR)).value();
    Status last;
    const auto fail = [&] {
      const Task copier = spawn([&] {
        for (char byte[1]; last;) last = writes ? zeros.write("x") : zeros.read(byte).error();
      });
      throw std::runtime_error("no such port");
    };
    EXPECT_THROW(fail(), std::runtime_error);
    EXPECT_EQ(code(last), EINTR);
  }
}

TEST(Owners, ACancelledCoroutineInterruptsTheTaskThatItJoins) {
  int woken = 0;
  Coroutine([&] { spawn([&] { woken = code(sleep_for(1h)); }).join(); }).resume();
  EXPECT_EQ(woken, EINTR);
}

TEST(Owners, ButNotATaskThatBeginsAndEndsInADestructor) {
  int woken = -1;
  const auto fail = [&] {
    const AtEnd tidy_up{[&] { const Task helper = spawn([&] { woken = code(sleep_for(1ms)); }); }};
    throw std::runtime_error("no such port");
  };
  EXPECT_THROW(fail(), std::runtime_error);
  EXPECT_EQ(woken, 0);
}

TEST(Owners, ThatAreStaticDoNotHoldUpTheExit) {
  const auto exit_with_owners = [](void (*leave)()) {
    static const Task sleeper = spawn([] { sleep_for(1h); });
    static Coroutine blocked([] { sleep_for(1h); });
    blocked.resume();
    static const Task leaver = spawn(leave);
    sleep_for(1h);
  };
  EXPECT_EXIT(exit_with_owners([] { std::exit(3); }), testing::ExitedWithCode(3), "");

  const auto exit_from_afar = [] {
    static Task<> sleeper;
    sleeper = spawn([] { sleep_for(1h); });
    std::thread([] { std::exit(4); }).join();
  };
  EXPECT_EXIT(exit_from_afar(), testing::ExitedWithCode(4), "");
}

TEST(Owners, ThatAreLocalStillWaitDuringTheExit) {
  static const auto count_one = [] {
    int count = 0;
    {
      const Task counter = spawn([&] { ++count; });
    }
    return count;
  };
  const auto in_a_destructor = [] {
    static const AtEnd last_words{[] { _exit(10 + count_one()); }};
    count_one();
    std::exit(0);
  };
  EXPECT_EXIT(in_a_destructor(), testing::ExitedWithCode(11), "");

  const auto on_another_thread = [] {
    static bool stop = false, flushed = false;
    static const AtEnd last_words{[] { stop = true, sleep_for(1h); }};
    launch([] {
      {
        const Task flusher = spawn([] { sleep_for(1s), flushed = true; });
        while (!stop) sleep_for(1ms);  // NOLINT(bugprone-infinite-loop): others run meanwhile
      }
      _exit(10 + flushed);
    });
    yield();
    std::exit(0);
  };
  EXPECT_EXIT((use_virtual_clock(), on_another_thread()), testing::ExitedWithCode(11), "");
}

TEST(Cancellation, SticksWhenAStreamOrAFutureSwallowsIt) {
  struct Source : std::streambuf {
    int underflow() override { return sleep_for(1h), EOF; }
  };
  int woken = 0, rounds = 0;
  for (const bool by_stream : {true, false}) {
    Coroutine reader([&] {
      Source source;
      std::istream in(&source);
      std::packaged_task<void()> task([] { sleep_for(1h); });
      by_stream ? void(in.get()) : task();
      {
        const AtEnd flush{[&] { woken += code(sleep_for(1h)) == EINTR; }};
      }
      for (;; ++rounds) sleep_for(1h);
    });
    reader.resume();
  }
  EXPECT_EQ(woken, 2);
  EXPECT_LT(rounds, 20);
}

TEST(Cancellation, LetsAHandlerWaitBeforeItRethrows) {
  int woken = -1;
  Coroutine([&] {
    try {
      suspend();
    } catch (...) {
      woken = code(sleep_for(1ms));
      throw;
    }
  }).resume();
  EXPECT_EQ(woken, 0);
}

TEST(Resuming, FromAnotherOsThreadIsRefused) {
  Coroutine here([] {});
  EXPECT_DEATH(std::thread([&] { here.resume(); }).join(), "resumes a coroutine of another OS");
}

TEST(Cancellation, SticksWhenItComesDuringAnotherException) {
  int woken = 0;
  {
    Coroutine worker([&] {
      try {
        const AtEnd tidy_up{[&] { woken = code(sleep_for(1h)); }};
        throw 1;
      } catch (int) {
      }
      sleep_for(1h);
    });
    worker.resume();
  }
  EXPECT_EQ(woken, EINTR);
}

TEST(Resuming, InALoopLetsABlockedCoroutineGetOn) {
  use_virtual_clock();
  Coroutine generator([] { sleep_for(10s), suspend(), yield(), suspend(); });
  long calls = 0;
  for (; !generator.done(); ++calls) generator.resume();
  EXPECT_LT(calls, 1'000'000);
}

TEST(SharedLocals, AreNotLentToANewThread) {
  const SharedStacks stacks(1);
  const auto lend = [] {
    long sum = 0, count = 0;
    spawn([&] { sum += ++count; }).join();
  };
  EXPECT_DEATH(spawn({.name = "parent", .shared = stacks}, lend).join(),
               "thread 2 \"parent\" is on a shared stack, and gives a new thread a reference");
  const auto lend_beside_a_copy = [] {
    std::string text = "short";
    spawn([&text, copy = text] { text = copy; }).join();
  };
  EXPECT_DEATH(spawn({.shared = stacks}, lend_beside_a_copy).join(), "a reference");

  const auto lend_a_pointer = [] {
    int count = 0;
    spawn([where = &count, step = 1] { *where += step; }).join();
  };
  EXPECT_DEATH(spawn({.shared = stacks}, lend_a_pointer).join(), "a reference");

  static long total = 0;
  const auto lend_many = [](long& first) {
    long a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
    spawn([&] { first++, a = b = c = d = e = f = g = h = 1; }).join();
  };
  EXPECT_DEATH(spawn({.shared = stacks}, [&] { lend_many(total); }).join(), "a reference");
  const auto lend_after_a_buffer = [] {
    const std::array<char, 400> request = {"GET / HTTP/1.1"};
    std::size_t length = 0;
    spawn([&, request] { length = std::strlen(request.data()); }).join();
  };
  EXPECT_DEATH(spawn({.shared = stacks}, lend_after_a_buffer).join(), "a reference");
  const auto lend_wrapped = [](bool large) {
    int a = 0, b = 0, c = 0;
    using Wrapped = std::function<void()>;
    spawn(large ? Wrapped([&] { a = b = c = 1; }) : Wrapped([&] { a = 1; })).join();
  };
  for (const bool large : {false, true}) {
    EXPECT_DEATH(spawn({.shared = stacks}, [&] { lend_wrapped(large); }).join(), "a reference");
  }
  const auto lend_after_copies = [](bool wrapped) {
    const std::string brief = "short", lengthy(100, 'x');
    std::size_t sum = 0;
    const auto add = [&, id = 7, brief, lengthy] { sum = id + brief.size() + lengthy.size(); };
    wrapped ? spawn(std::function(add)).join() : spawn(add).join();
  };
  for (const bool wrapped : {false, true}) {
    EXPECT_DEATH(spawn({.shared = stacks}, [&] { lend_after_copies(wrapped); }).join(), "a ref");
  }

  long elsewhere = 0;
  spawn({.shared = stacks}, [&] {
    const std::string copied = "short";
    spawn(std::function([&elsewhere, copied] { elsewhere = std::ssize(copied) - 1; })).join();
  }).join();
  EXPECT_EQ(elsewhere, 4);
  spawn({.shared = stacks}, [&] {
    std::array<const void*, 50> buffer{};
    buffer.back() = &buffer;  // as a call that has returned might have left it
    spawn([&elsewhere, buffer] { elsewhere = std::ssize(buffer); }).join();
  }).join();
  EXPECT_EQ(elsewhere, 50);
  spawn({.shared = stacks}, [&] {
    const std::string copied = "short";
    spawn([&elsewhere, copied] { elsewhere = std::ssize(copied); }).join();
  }).join();
  EXPECT_EQ(elsewhere, 5);
}
