// Milestone 1. The first checks end inside the new thread, so they need only half of a switch.
#include <cfenv>

#include <check_registers.hpp>
#include <kernel_check.hpp>
#include <weft/context/machine.hpp>

using namespace check;

// So that a thread with a misaligned stack can still say so.
#if defined(__x86_64__)
#define REALIGNED [[gnu::force_align_arg_pointer]]
#else
#define REALIGNED
#endif

namespace {

bool creator_has_yielded = false;

void run_in_new_thread(void* (*start)(void*)) {
  expecting("st_thread_create to return");
  create(start, &creator_has_yielded);
  creator_has_yielded = true;
  expecting("the new thread to start when main yields");
  let_others_run();
  fail("main has yielded ten times, and the new thread has not started");
}

REALIGNED void* check_argument(void* argument) {
  expect(creator_has_yielded, "the new thread ran inside st_thread_create, which must not switch");
  expect(argument == &creator_has_yielded, "the new thread was to get the argument %p, but got %p",
         static_cast<void*>(&creator_has_yielded), argument);
  pass();
}

REALIGNED void judge_alignment(const void* frame) {
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(frame) % 16;
  expect(excess == 0,
         "the new thread's stack is misaligned by %zu bytes: at every call, the stack pointer "
         "must be a multiple of 16",
         excess);
  pass();
}

// The two threads share the probes' one record. So when main comes back from its probe, with its
// registers noted in `probe_out`, the C++ that goes on is the other thread's.
void yield_with_registers_of(const Subject& subject, Probe* probe) {
  probe_in.stack_pointer = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - 1024;
  for (int i = 0; i < register_count; ++i) probe_in.values[i] = subject.value(i);
  probe(nullptr, nullptr, reinterpret_cast<void*>(st_thread_yield));
}

}  // namespace

KERNEL_CHECK("a new thread starts, with its argument, when its creator yields") {
  run_in_new_thread(check_argument);
}

KERNEL_CHECK("a new thread's stack is aligned") {
  run_in_new_thread([](void*) -> void* {
    judge_alignment(__builtin_frame_address(0));
    return nullptr;
  });
}

KERNEL_CHECK("a new thread can do floating-point arithmetic") {
  run_in_new_thread([](void*) -> void* {
#if defined(__x86_64__)
    weft::FloatMode mode = {};
    weft::store_float_mode(mode);
    constexpr unsigned sse_masks = 0x1f80, x87_masks = 0x3f;
    expect((mode.mxcsr & sse_masks) == sse_masks && (mode.x87 & x87_masks) == x87_masks,
           "the new thread's float mode is mxcsr %#x, x87 %#x, in which arithmetic can raise "
           "SIGFPE: the first frame needs a real mode, such as its creator's",
           mode.mxcsr, mode.x87);
#endif
    volatile double third = 1;
    third = third / 3;
    expect(std::fegetround() == FE_TONEAREST, "the new thread does not round to nearest");
    pass();
  });
}

KERNEL_CHECK("a thread comes back from a yield with its registers") {
  static const Subject first(0), other(1);
  expecting("main to come back from its yield when the new thread yields");
  spawn([] {
    yield_with_registers_of(other, probe_1);
    expect(probe_out.call_site == 0,
           "the new thread yielded while main was runnable: expected main's st_thread_yield to "
           "return next, but the new thread's did");
    check_registers(other, first);
    pass();
  });
  yield_with_registers_of(first, probe_0);
  fail("expected the new thread to run before main's st_thread_yield returned");
}

KERNEL_CHECK("a thread that returns has ended, and the others go on") {
  expecting("main to go on after the new thread's function has returned");
  spawn([] { note('a'); });
  let_others_run();
  expect_notes("a", "a thread noted a and returned, and main yielded ten times");
}

KERNEL_CHECK("threads take turns, first come first served") {
  expecting("three threads to take turns and end");
  for (const char letter : {'a', 'b', 'c'}) {
    spawn([letter] {
      note(letter);
      st_thread_yield();
      note(letter);
    });
  }
  st_thread_yield();
  note('M');
  let_others_run();
  expect_notes("abcMabc",
               "a, b and c each note, yield and note again; main yields once, and notes");
}

KERNEL_CHECK("st_thread_self names the running thread") {
  expecting("a thread to call st_thread_self and end");
  st_thread_t primordial = st_thread_self(), seen = nullptr;
  expect(primordial != nullptr, "st_thread_self gives NULL in main, which is a thread too");
  st_thread_t made = spawn([&] { seen = st_thread_self(); });
  let_others_run();
  expect(seen == made, "st_thread_create gave %p, but in that thread st_thread_self gives %p",
         static_cast<void*>(made), static_cast<void*>(seen));
  expect(made != primordial && st_thread_self() == primordial,
         "expected main to keep a handle of its own while another thread came and went");
}

KERNEL_CHECK("each thread has its own errno") {
  expecting("two threads to set errno and yield");
  spawn([] {
    errno = EDOM;
    st_thread_yield();
    expect(errno == EDOM, "errno is not kept: a thread set it to %d, yielded, and found %d", EDOM,
           errno);
    pass();
  });
  for (int turn = 0; turn < 10; ++turn) {
    errno = ERANGE;
    st_thread_yield();
    expect(errno == ERANGE, "errno is not kept: main set it to %d, yielded, and found %d", ERANGE,
           errno);
  }
  fail("main has yielded ten times, and the other thread has not had two turns");
}

KERNEL_CHECK("seeded programs that create and yield run in Weft's order") {
  run_random_programs(1, 4);
}
