// What a switch must keep: the ABI's promises, and the state of the C and C++ runtimes.
#include <link.h>
#include <unwind.h>

#include <cfenv>
#include <cmath>

#include "faults/apis.hpp"

using namespace harness;

// From registers.S. Fills every register that a callee must preserve with numbers made from `seed`,
// calls `function`, and returns how many of them differ afterwards.
extern "C" long count_changed_registers(long seed, void (*function)());
// The stack pointer at the point of the call, modulo 16.
extern "C" long stack_misalignment();

namespace {

void expect_aligned() {
  EXPECT_EQ(stack_misalignment(), 0);
  char text[8];
  volatile double half = 0.5;
  std::snprintf(text, sizeof text, "%.1f", half);
  EXPECT_STREQ(text, "0.5");
}

// On x86-64 these use different units, each with a rounding mode of its own.
template <class Number>
[[gnu::noinline]] bool rounds_up() {
  const volatile Number small = 0.25;
  return std::llrint(small) == 1;
}

void expect_rounding(int mode) {
  EXPECT_EQ(std::fegetround(), mode);
  EXPECT_EQ(rounds_up<double>(), mode == FE_UPWARD);
  EXPECT_EQ(rounds_up<long double>(), mode == FE_UPWARD);
}

}  // namespace

TEST_P(EachApi, StacksAreAlignedAtEntryAndExit) {
  const int key = weft::create_key([](void*) { expect_aligned(); }).value();
  api.run(Bodies(20, [&] {  // enough to get every stagger
    expect_aligned();
    weft::set_specific(key, this);
    api.sleep(1);
  }));
}

TEST_P(EachApi, PreservedRegistersSurviveASwitch) {
  static void (*const hand_over)() = api.hand_over;
  const auto body = [&](long seed) {
    return [&, seed] {
      EXPECT_EQ(count_changed_registers(seed, hand_over), 0);
      api.signal();
    };
  };
  api.run({body(1000), body(2000)});
}

// Without the layers above it, whose own frames would put right what it got wrong.
TEST(Switch, PreservesRegistersByItself) {
  static weft::Context main, other;
  const auto other_main = [](void*) {
    count_changed_registers(2000, [] { weft_switch(&other.stack_pointer, &main.stack_pointer); });
  };
  weft::Stack& stack = *weft::acquire_stack(0).value();
  other = weft::make_context(stack.high, other_main, nullptr);
  const auto visit = [] { weft_switch(&main.stack_pointer, &other.stack_pointer); };
  EXPECT_EQ(count_changed_registers(1000, visit), 0);
  weft::release_stack(stack);
}

TEST_P(EachApi, SignalsMayLandInTheMiddleOfASwitch) {
  static volatile int signals = 0;
  const SignalStorm storm(100us, [](int) {
    volatile char scribble[256];
    for (volatile char& byte : scribble) byte = 0x55;
    signals = signals + 1;
  });
  static void (*const hand_over)() = api.hand_over;
  const auto player = [&] {
    long changed = 0;
    for (long seed = 0; signals < 500; seed += 100) {
      changed += count_changed_registers(seed, hand_over);
    }
    EXPECT_EQ(changed, 0);
    api.signal();
  };
  api.run({player, player});
}

TEST_P(EachApi, EachThreadHasItsOwnRoundingMode) {
  api.run({[&] {
             std::fesetround(FE_UPWARD);
             api.hand_over();
             expect_rounding(FE_UPWARD);
           },
           [&] {
             expect_rounding(FE_TONEAREST);
             api.signal();
           }});
  expect_rounding(FE_TONEAREST);
}

TEST_P(EachApi, ANewThreadInheritsTheRoundingMode) {
  std::fesetround(FE_UPWARD);
  api.run({[] { expect_rounding(FE_UPWARD); }});
}

TEST_P(EachApi, EachThreadRethrowsItsOwnException) {
  const auto body = [&](int mine) {
    return [&, mine] {
      EXPECT_FALSE(std::current_exception());
      try {
        try {
          throw int{mine};
        } catch (int) {
          api.hand_over();
          throw;
        }
      } catch (int caught) {
        EXPECT_EQ(caught, mine);
      }
      api.signal();
    };
  };
  api.run({body(1), body(2)});
}

TEST_P(EachApi, UncaughtExceptionsAreCountedForEachThread) {
  api.run({[&] {
             try {
               const AtEnd unwinding{[&] {
                 api.hand_over();
                 EXPECT_EQ(std::uncaught_exceptions(), 1);
               }};
               throw 1;
             } catch (int) {
             }
           },
           [&] {
             EXPECT_EQ(std::uncaught_exceptions(), 0);
             api.signal();
           }});
}

TEST_P(EachApi, EachThreadHasItsOwnErrno) {
  const Ends ends = unix_ends();
  const auto body = [&](int mine) {
    return [&, mine] {
      EXPECT_EQ(errno, 0);
      errno = mine;
      api.hand_over();
      api.signal();
      api.sleep(1);
      pollfd silent = {ends.near.fd(), POLLIN, 0};
      api.poll(&silent, 1, 1);
      EXPECT_EQ(errno, mine);
    };
  };
  api.run({body(EDOM), body(ERANGE)});
}

TEST(Errno, IsLeftAloneByAReadThatHadToWait) {
  Ends ends = tcp_ends();
  weft::launch([&] { ends.far.write("x"); });
  errno = EDOM;
  EXPECT_EQ(read_text(ends.near), "x");
  EXPECT_EQ(errno, EDOM);
}

TEST_P(EachApi, ABacktraceEndsAtTheEntryFrame) {
  const auto body = [&] {
    api.sleep(1);
    std::vector<std::uintptr_t> returns;
    const auto note = [](_Unwind_Context* frame, void* list) {
      auto& seen = *static_cast<std::vector<std::uintptr_t>*>(list);
      if (_Unwind_GetIP(frame) != 0) seen.push_back(_Unwind_GetIP(frame));
      return seen.size() < 100 ? _URC_NO_REASON : _URC_NORMAL_STOP;
    };
    EXPECT_EQ(_Unwind_Backtrace(note, &returns), _URC_END_OF_STACK);
    ASSERT_GE(returns.size(), 3U);
    EXPECT_LE(returns.back() - reinterpret_cast<std::uintptr_t>(weft_thread_start), 8U);
  };
  api.run({body, body});
}

TEST(FramePointers, LeadFromAStartFunctionToANullReturnAddress) {
  static int depth = 0;
  const auto walk = [](void*) -> void* {
    // A frame begins with its caller's frame pointer, and then the return address.
    auto* frame = static_cast<void**>(__builtin_frame_address(0));
    for (; frame[1] && depth < 10; ++depth) frame = static_cast<void**>(frame[0]);
    return nullptr;
  };
  weft::create_thread(walk, nullptr).value();
  weft::yield();
  EXPECT_GT(depth, 0);
  EXPECT_LT(depth, 10);
}

TEST(Program, DoesNotAskForAnExecutableStack) {
  const auto stack_flags = [](dl_phdr_info* program, std::size_t, void*) -> int {
    for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      if (segment.p_type == PT_GNU_STACK) return static_cast<int>(segment.p_flags);
    }
    return -1;
  };
  EXPECT_EQ(dl_iterate_phdr(stack_flags, nullptr), PF_R | PF_W);
}
