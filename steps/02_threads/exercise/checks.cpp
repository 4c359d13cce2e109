#include <algorithm>
#include <cfenv>

#include <check.hpp>

#include <steps/02_threads/main.cpp>  // NOLINT(bugprone-suspicious-include): it has no header

void end_thread();
void wait_for(int n);

namespace grading {  // so that no name here can clash with one of the answer's
namespace {

using check::expect;

constexpr std::byte untouched{0xa5};
constexpr int margin = 256;
alignas(16) std::byte probe_memory[stack_bytes + margin];
std::byte* const probe_top = probe_memory + stack_bytes;
void *probe_sp, *checker_sp;

struct {
  void* argument;
  std::uintptr_t frame;
  weft::FloatMode float_mode;
} seen;

void probe_entry(void* argument) {
  seen.argument = argument;
  seen.frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  weft::store_float_mode(seen.float_mode);
  weft_switch(&probe_sp, &checker_sp);
}

void make_probe() {
  std::fill(std::begin(probe_memory), std::end(probe_memory), untouched);
  probe_sp = first_frame(probe_top, probe_entry, &seen);
  expect(probe_sp, "first_frame returns null instead of a stack pointer");
  expect(std::count(probe_top, probe_top + margin, untouched) == margin,
         "the frame lies above `top`, outside the stack: a stack grows down");
  expect(probe_sp < probe_top,
         "first_frame returns `top` or above, not the frame's address: the stack pointer of a "
         "stopped thread points at the lowest byte of its frame");
  expect(probe_sp >= probe_memory, "the frame is not on the thread's stack");
  expect(probe_sp <= probe_top - sizeof(weft::SavedFrame),
         "the frame is too short: weft_switch takes %zu bytes off the stack",
         sizeof(weft::SavedFrame));
}

void run_probe() {
  const weft::SavedFrame frame = *static_cast<weft::SavedFrame*>(probe_sp);
  const bool by_trampoline = frame.return_address == weft_thread_start;
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(probe_sp) % 16;
  expect(!by_trampoline || excess == 0, "the stack is misaligned by %zu at the thread's entry",
         excess);
  expect(!by_trampoline || frame.function == probe_entry,
         "weft_thread_start calls the frame's `function`, which is not set to the thread's");
  expect(frame.return_address != reinterpret_cast<void (*)()>(probe_entry),
         "the frame skips the trampoline, so nothing passes the argument: `return_address` is the "
         "function itself, not weft_thread_start");
  check::expecting("the first switch calls the function");
  const check::Crash* crash = check::crash_of([] { weft_switch(&checker_sp, &probe_sp); });
  expect(!crash || crash->program_counter != reinterpret_cast<void*>(frame.return_address),
         "the first switch returns into nothing: `return_address` must be weft_thread_start");
  if (crash) check::fail_by(*crash);
}

void note_name(const char* name) { check::note(*name); }

void yield_from_main() {
  const check::Crash* crash = check::crash_of(yield);
  if (!crash) return;
  const auto* start = reinterpret_cast<const char*>(weft_thread_start);
  expect(crash->program_counter < start || crash->program_counter > start + 16,
         "the thread returned into nothing: thread_main must switch away for good");
  check::fail_by(*crash);
}

void end_from_within() {
  end_thread();
  check::fail("end_thread returns to its caller");
}

void take_three_turns(const char* name) {
  yield();
  yield();
  note_name(name);
}

void outlast_the_waiter(const char* /*name*/) {
  for (int turn = 0; turn < 5; ++turn) yield();
  check::fail("wait_for goes on waiting, for a later thread that was given the same number");
}

}  // namespace

CHECK("the frame lies at the top of the stack") { make_probe(); }

CHECK("switching to it calls the function, with its argument") {
  make_probe();
  run_probe();
  expect(seen.frame % 16 == 0, "the stack is misaligned by %zu at the thread's entry",
         seen.frame % 16);
  const auto distance = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                        reinterpret_cast<std::uintptr_t>(seen.argument);
  expect(distance >= 4096,
         "the function gets the address of a variable of first_frame's, such as &argument, in "
         "place of `argument` itself");
  expect(seen.argument == &seen, "the function does not get its argument");
}

CHECK("a thread starts with its creator's float mode") {
  weft::FloatMode wanted{};
  std::fesetround(FE_UPWARD);
  weft::store_float_mode(wanted);
  make_probe();
  std::fesetround(FE_TONEAREST);
  run_probe();
#if defined(__x86_64__)
  expect(seen.float_mode.mxcsr != 0,
         "the float mode is all zeros, so the thread's first inexact division would crash it: "
         "store_float_mode must fill it in, and nothing may clear it afterwards");
  const bool same = seen.float_mode.mxcsr == wanted.mxcsr && seen.float_mode.x87 == wanted.x87;
#else
  const bool same = seen.float_mode.fpcr == wanted.fpcr;
#endif
  expect(same, "the thread does not start with its creator's float mode: use store_float_mode");
}

CHECK("a thread runs once, and ends") {
  create(note_name, "a");
  check::expecting("a thread whose function has returned lets the others run");
  yield_from_main();
  expect(check::noted("a"), "the thread's function must run once, with its name as the argument");
  expect(!threads[2].alive, "a thread that has ended is still alive, so it will be picked again");
}

CHECK("the end of one thread lets the next one run, and frees its number") {
  check::expecting("a thread whose function has returned lets the others run");
  for (const char* name : {"a", "b", "c"}) create(note_name, name);
  yield_from_main();
  expect(!check::noted("a"), "an ending thread must pass on to the next, not straight to main");
  expect(check::noted("abc"), "threads a, b and c should run in turn, but these ran: %s",
         check::notes());
  create(note_name, "d");
  yield_from_main();
  expect(check::noted("abcd"), "a thread on a used stack does not run");
}

CHECK("end_thread ends a thread from inside its calls") {
  create([](const char*) { end_from_within(); }, "a");
  create(note_name, "b");
  yield_from_main();
  expect(!threads[2].alive, "a thread that has called end_thread is still alive");
  expect(check::noted("b"), "after end_thread, the next thread does not run");
}

CHECK("wait_for returns once the thread has ended") {
  create(take_three_turns, "a");
  check::expecting("wait_for lets the other threads run, and returns when its thread has returned");
  wait_for(2);
  expect(check::noted("a"), "wait_for returns before the thread has ended");

  create([](const char* name) { take_three_turns(name), end_from_within(); }, "b");
  check::expecting("wait_for returns when its thread has called end_thread");
  wait_for(2);
  expect(check::noted("ab"), "wait_for returns early for the second thread to have a number");
}

CHECK("wait_for does not wait for a thread that is not alive") {
  create([](const char*) { check::fail("wait_for yields although its thread is not alive"); }, "a");
  wait_for(3);
}

CHECK("wait_for is not fooled when the number is used again") {
  create(note_name, "a");
  create([](const char*) { create(outlast_the_waiter, "c"); }, "b");
  wait_for(2);
}

CHECK("the end of another thread does not end the wait") {
  create(take_three_turns, "a");
  create(note_name, "b");
  wait_for(2);
  expect(check::noted("ba"),
         "wait_for(2) returns when thread 3 ends: what it watches must be thread 2's alone");
}

CHECK("threads can wait for different threads") {
  static bool may_end[max_threads];
  create(note_name, "a");  // so that numbers 2 and 3 have different pasts
  yield_from_main();
  const auto stay = [](const char*) {
    while (!may_end[current]) yield();
  };
  create(stay, "b");
  create(stay, "c");
  create([](const char*) { wait_for(2); }, "d");
  create([](const char*) { wait_for(3); }, "e");
  const char* shared = "each waiter needs its own record of what it waits for, not a shared one";
  for (int round = 0; round < 3; ++round) yield();
  expect(threads[4].alive && threads[5].alive,
         "of two waiters for different threads, one returns before either has ended: %s", shared);
  may_end[2] = true;
  yield();
  expect(!threads[4].alive && threads[5].alive,
         "threads 2 and 3 have a waiter each, and the end of 2 does not release just its own: %s",
         shared);
}

CHECK("several threads can wait at once") {
  create(take_three_turns, "a");
  for (const char* name : {"b", "c"}) {
    create([](const char* own) { wait_for(2), note_name(own); }, name);
  }
  for (int round = 0; round < 3; ++round) {
    expect(threads[3].alive && threads[4].alive,
           "two threads should still be waiting for thread 2, but one is no longer alive");
    yield();
  }
  expect(check::noted("abc"),
         "when a ends, its waiters b and c should go on in that round, but the order was: %s",
         check::notes());
}

CHECK("a number that is used again can be waited for again") {
  create(note_name, "a");
  create([](const char*) { create(take_three_turns, "c"), wait_for(2); }, "b");
  wait_for(2);
  expect(check::noted("a"),
         "a waiter misses its thread's end if the number is used again and waited for: the second "
         "wait_for wipes out what the first has yet to see");
}

}  // namespace grading
