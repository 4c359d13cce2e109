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
  expect(probe_sp,
         "first_frame returns null instead of its frame's address, which must be on the thread's "
         "stack, below `top`. (The compiler may turn the address of a local variable into null.)");
  expect(probe_sp != probe_top - 1,
         "the frame begins one byte below `top`, and so lies above its stack: it must begin a "
         "whole SavedFrame below");
  expect(std::count(probe_top, probe_top + margin, untouched) == margin,
         "the frame lies above `top`, outside the stack: a stack grows down, so the frame must "
         "begin a whole SavedFrame below `top`");
  expect(probe_sp >= probe_memory && probe_sp < std::end(probe_memory),
         "first_frame returns an address that is not on the thread's stack: the frame must be "
         "built in the memory just below `top`, not in a variable or on the heap, and its own "
         "address returned");
  expect(probe_sp < probe_top,
         "first_frame returns `top` or above, not the frame's address: the stack pointer of a "
         "stopped thread points at the lowest byte of its frame");
  expect(probe_sp <= probe_top - sizeof(weft::SavedFrame),
         "first_frame returns an address %td bytes below `top`, but weft_switch takes a whole "
         "SavedFrame, %zu bytes, off the stack: return the lowest byte of one",
         probe_top - static_cast<std::byte*>(probe_sp), sizeof(weft::SavedFrame));
  expect(probe_sp >= probe_top - 1024,
         "the frame is %td bytes below `top`, and all above it is lost to the thread: it belongs "
         "just below",
         probe_top - static_cast<std::byte*>(probe_sp));
  expect(std::count(probe_memory, probe_top, untouched) < stack_bytes,
         "first_frame writes nothing on the thread's stack: the frame must be filled in where it "
         "lies, not only in a copy of it");
}

template <class T>
bool is_unset(const T& field) {
  const auto* bytes = reinterpret_cast<const std::byte*>(&field);
  return std::count(bytes, bytes + 4, untouched) == 4;
}

void check_fields(const weft::SavedFrame& frame) {
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(probe_sp) % 16;
  expect(excess == 0,
         "the stack is misaligned by %zu at the thread's entry: the trampoline's call needs the "
         "frame to end at a multiple of 16, as `top` is, and a SavedFrame needs no padding",
         excess);
  expect(frame.function != thread_main,
         "the frame's `function` is always thread_main: it must be first_frame's parameter "
         "`function`");
  expect(frame.function == probe_entry,
         "weft_thread_start calls the frame's `function`, which is not set to first_frame's "
         "parameter of that name");
  expect(!is_unset(frame.float_mode),
         "the frame's `float_mode` is never filled in, so the first switch loads whatever was on "
         "the stack: the frame's own field must hold what store_float_mode gives");
}

void run_probe() {
  const weft::SavedFrame frame = *static_cast<weft::SavedFrame*>(probe_sp);
  const bool by_trampoline = frame.return_address == weft_thread_start;
  if (by_trampoline) check_fields(frame);
  const auto* words = reinterpret_cast<void (**)()>(probe_memory);
  expect(by_trampoline || std::count(words, words + stack_bytes / 8, weft_thread_start) == 0,
         "weft_thread_start is on the stack, but not in the `return_address` of the frame whose "
         "address first_frame returns: that address must be the frame's lowest byte, with each "
         "value in its own field");
  expect(frame.return_address != reinterpret_cast<void (*)()>(thread_main),
         "the frame skips the trampoline, so nothing passes the argument: `return_address` is "
         "thread_main, not weft_thread_start");
  expect(frame.return_address != reinterpret_cast<void (*)()>(probe_entry),
         "the frame skips the trampoline, so nothing passes the argument: `return_address` is the "
         "function itself, not weft_thread_start");
  check::expecting("the first switch calls the function");
  const check::Crash* crash = check::crash_of([] { weft_switch(&checker_sp, &probe_sp); });
  expect(!crash || crash->program_counter != reinterpret_cast<void*>(frame.return_address),
         "the first switch returns into nothing: the frame's `return_address` must be "
         "weft_thread_start, and nothing may clear it afterwards");
  if (crash) check::fail_by(*crash);
}

void note_name(const char* name) { check::note(*name); }

void yield_from_main() {
  const check::Crash* crash = check::crash_of(yield);
  if (!crash) return;
  expect(crash->stack_pointer,
         "an ending thread switches to number %d, which is no thread: yield picks the next one "
         "that is alive",
         current);
  const auto* start = reinterpret_cast<const char*>(weft_thread_start);
  const bool fell_off = crash->program_counter >= start && crash->program_counter <= start + 16;
  expect(!fell_off || !threads[current].alive,
         "the thread returned into nothing, and is still `alive`: after the thread's function, "
         "thread_main must end it, by clearing `alive` and only then yielding");
  expect(!fell_off,
         "the thread returned into nothing: it is no longer `alive`, but thread_main must also "
         "switch away for good, by a yield, since it has no caller");
  check::fail_by(*crash);
}

int switches_before = 0;
const char* why_it_still_waits = nullptr;

// wait_for(2) from main. `cause` is for one that goes on yielding after that thread's end.
void wait_for_2(const char* cause) {
  switches_before = switches;
  why_it_still_waits = cause;
  check::expecting("wait_for lets the other threads run, and returns when its thread has ended");
  check::on_trouble([](check::Trouble trouble) {
    expect(threads[1].alive,
           "a thread stops being `alive` while it is in wait_for, so it is never picked again: a "
           "waiter stays alive, and yields");
    if (trouble != check::Trouble::loop) return;
    expect(switches != switches_before,
           "wait_for goes round its loop without a yield, so the thread that it waits for never "
           "runs, and can never end");
    expect(switches > switches_before + 100,
           "wait_for yields at first, but then loops without a yield: no other thread runs unless "
           "it yields every time round");
    expect(threads[2].alive, "%s", why_it_still_waits);
  });
  wait_for(2);
}

constexpr const char* end_is_missed =
    "wait_for goes on yielding after its thread has called end_thread: what its loop tests must be "
    "about thread `n`, and read afresh each time round, and end_thread must change that, for "
    "thread `current`, before its last yield";

constexpr const char* later_end_is_missed =
    "wait_for works for the first thread with a number, but misses the end of a later one: each "
    "ending must change what the waiter watches";

void end_from_within() {
  const int before = switches;
  end_thread();
  expect(switches != before,
         "end_thread returns to its caller without a switch: after clearing `alive` it must yield, "
         "and so never come back");
  check::fail(
      "end_thread returns to its caller after a switch: `threads[current].alive` must be false "
      "before it yields, and nothing may run that thread again");
}

void take_three_turns(const char* name) {
  yield();
  yield();
  note_name(name);
}

// The first thread to run this ends at once. The next has the same number, function and name.
void outlast_the_waiter(const char* /*name*/) {
  static int lives = 0;
  if (++lives == 1) return;
  check::fail(
      "wait_for goes on waiting, for a later thread that was given the same number: it must return "
      "on its first turn after the first one's end, whatever `create` and the new thread have done "
      "since");
}

}  // namespace

CHECK("the frame lies at the top of the stack") { make_probe(); }

CHECK("switching to it calls the function, with its argument") {
  make_probe();
  run_probe();
  expect(seen.frame % 16 == 0,
         "the stack is misaligned by %zu at the thread's entry: it must be a multiple of 16 at "
         "every call",
         seen.frame % 16);
  const auto distance = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                        reinterpret_cast<std::uintptr_t>(seen.argument);
  expect(distance >= 4096,
         "the function gets the address of a variable of first_frame's, such as &argument, in "
         "place of `argument` itself");
  expect(seen.argument == &seen,
         "the function does not get its argument: the trampoline passes on the frame's `argument`, "
         "which is not set to first_frame's parameter of that name");
  probe_sp = first_frame(probe_top, probe_entry, nullptr);
  run_probe();
  expect(!seen.argument,
         "a null `argument` does not reach the function: any value is passed as it is");
}

CHECK("a thread starts with its creator's float mode") {
  make_probe();  // an earlier thread, with another mode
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
  expect(same,
         "the frame's float mode is not the one that the creator has at that moment: each new "
         "frame must hold what store_float_mode gives as it is made");
}

CHECK("thread_main calls the thread's function") {
  create(
      [](const char* name) {
        expect(name == threads[2].name,
               "thread_main does not pass the thread's `name` to its function: `argument` is the "
               "Thread, and the name is in that");
        expect(threads[2].alive,
               "thread_main makes the thread not `alive` before its function has run, so after one "
               "yield it would never be picked again");
        check::pass();
      },
      "a");
  check::expecting("thread_main takes `argument` for a Thread*, and calls its `function`");
  check::crash_of(yield);
  check::fail(
      "thread_main does not call the thread's function in its first turn: `argument` points at the "
      "Thread, whose `function` must be called with its `name`, before anything ends the thread");
}

CHECK("the thread's function is called in that float mode") {
  std::fesetround(FE_UPWARD);
  create(
      [](const char*) {
        expect(std::fegetround() == FE_UPWARD,
               "the thread's function is not called in its creator's float mode: the frame holds "
               "that, and thread_main must leave it alone");
        check::pass();
      },
      "a");
  std::fesetround(FE_TONEAREST);
  yield();
}

CHECK("a second thread has its own frame and its own function") {
  check::rule(
      "one thread alone passed. first_frame and thread_main serve every thread, so they must work "
      "from their own arguments, and keep nothing from an earlier call");
  create(
      [](const char*) {
        for (;;) yield();
      },
      "a");
  create(
      [](const char* name) {
        expect(current == 3 && name == threads[3].name,
               "the second thread's function is run as the first thread, or with its name");
        check::pass();
      },
      "b");
  expect(saved_sp[2] != saved_sp[3], "two threads are given the same frame");
  yield();
  check::fail("the second thread does not run its own function");
}

CHECK("end_thread ends a thread from inside its calls") {
  check::on_trouble([](check::Trouble trouble) {
    expect(trouble != check::Trouble::exit,
           "end_thread ends the whole program, but must end only the running thread");
    expect(trouble != check::Trouble::loop || current != 2,
           "end_thread loops without a switch: after clearing `alive` it must yield");
  });
  create([](const char*) { end_from_within(); }, "a");
  create(
      [](const char* name) {
        expect(
            current == 3,
            "end_thread switches to the next thread without making it `current`: yield does both");
        for (;;) note_name(name), yield();
      },
      "b");
  yield_from_main();
  expect(threads[1].alive && threads[3].alive,
         "end_thread clears `alive` of another thread than the running one, which is `current`");
  const bool lingers = threads[2].alive;
  yield_from_main();
  expect(!threads[2].alive,
         "a thread that has called end_thread is still alive, so it will be picked again: "
         "`threads[current].alive` must be false from its last yield on");
  expect(!lingers,
         "end_thread lets other threads run while its own is still `alive`: it must end the thread "
         "before any switch");
  expect(check::noted("bb"),
         "an ending thread must pass on to the next, by a yield, not straight to main");
}

CHECK("a thread runs once, and ends") {
  create(note_name, "a");
  check::expecting("a thread whose function has returned ends, and lets the others run");
  for (int turn = 0; turn < 2; ++turn) yield_from_main();
  expect(check::noted("a"),
         "thread_main calls the thread's function more than once, but must end the thread when it "
         "returns");
  expect(
      !threads[2].alive,
      "a thread whose function has returned is still alive, so it will be picked again: "
      "thread_main must end it as end_thread does, so that `alive` is false in `threads` itself");
}

CHECK("the end of one thread lets the next one run, and frees its number") {
  check::expecting("a thread whose function has returned lets the others run");
  for (const char* name : {"a", "b", "c"}) create(note_name, name);
  yield_from_main();
  expect(!check::noted("a"),
         "an ending thread must pass on to the next, by a yield, not straight to main");
  expect(check::noted("abc"),
         "threads a, b and c should run in turn, but these ran: %s. Each thread_main must use its "
         "own `argument`, and end only its own thread",
         check::notes());
  expect(pick_next() == 1,
         "a thread whose function has returned takes another turn: it must stop being `alive` "
         "before it yields");
  create(note_name, "d");
  yield_from_main();
  expect(check::noted("abcd"),
         "a new thread with a used number does not run its function: what is left of the last "
         "thread with that number must not affect it");
}

CHECK("threads that have taken turns each end themselves") {
  check::rule(
      "thread_main must end the thread that it began, whichever others have started meanwhile");
  create([](const char*) { yield(); }, "a");
  create([](const char*) { yield(), yield(); }, "b");
  yield(), yield();
  expect(!threads[2].alive && threads[3].alive,
         "thread 2's function returns after thread 3 has started, and then 2 is %s and 3 is %s",
         threads[2].alive ? "alive" : "not alive", threads[3].alive ? "alive" : "not alive");
}

CHECK("an end passes over numbers that are free") {
  create([](const char*) { yield(); }, "a");
  create([](const char*) {}, "b");
  create([](const char* name) { yield(), note_name(name); }, "c");
  yield_from_main(), yield_from_main();
  expect(
      check::noted("c"),
      "thread 2 ends when 3 is not alive, and 4 does not run next: an ending thread must pass on "
      "to the next that is alive, as yield does");
}

CHECK("wait_for returns once the thread has ended") {
  static int ended_at;
  create(
      [](const char* name) {
        expect(threads[1].alive,
               "wait_for makes its caller not `alive`, so `create` could give its number away: a "
               "waiter stays alive, and yields");
        yield();
        take_three_turns(name);
        ended_at = switches;
        end_from_within();
      },
      "a");
  yield_from_main();
  wait_for_2(end_is_missed);
  const int yields = (switches - switches_before) / 2;
  expect(yields > 0,
         "wait_for returns at once, without a yield, although its thread is alive: only one that "
         "is not alive needs no wait, and otherwise the loop must go on until it has ended");
  expect(check::noted("a") || yields > 1,
         "wait_for returns before the thread has ended, after one yield: that gives the thread "
         "only one turn, and the wait must last until it has really ended");
  expect(check::noted("a"),
         "wait_for returns before the thread has ended, after a few yields: it must go on for as "
         "long as that thread lives");
  expect(switches == ended_at + 1,
         "wait_for yields again after its thread has ended, but must return on its first turn "
         "after that");
}

CHECK("a thread that has yet to run can be waited for") {
  create([](const char* name) { take_three_turns(name), end_from_within(); }, "a");
  wait_for_2(end_is_missed);
  expect(check::noted("a"),
         "wait_for returns before the end of a thread that had yet to run when it was called: it "
         "must wait for the end, whether or not the thread has started");
}

CHECK("every other thread runs during the wait") {
  create([](const char* name) { note_name(name), end_from_within(); }, "a");
  create(
      [](const char*) {
        expect(check::noted("a"),
               "wait_for switches straight to its thread, and passes over the others: it must "
               "yield, so that each has its turn");
        end_from_within();
      },
      "b");
  check::expecting("wait_for(3) returns when thread 3 has ended");
  check::if_it_ends_in(
      check::Trouble::loop,
      "wait_for works for thread 2, but misses the end of thread 3, or of a thread that ends in "
      "its first turn: it must watch number `n`, from before its first yield");
  wait_for(3);
}

CHECK("a thread whose function returns has ended too") {
  create(take_three_turns, "a");
  wait_for_2(
      "wait_for notices a thread that calls end_thread, but not one whose function returns: "
      "thread_main must end the thread in the same way as end_thread, and leave the same record of "
      "it");
  expect(check::noted("a"), "wait_for returns before the thread's function has");
}

CHECK("a second thread with a number can be waited for") {
  create([](const char*) {}, "nobody waits for this one");
  yield_from_main();
  for (const char* wanted : {"a", "aa", "aaa"}) {
    create(take_three_turns, "a");
    wait_for_2(later_end_is_missed);
    expect(check::noted(wanted),
           "wait_for returns early for a later thread with a used number: what it watches must "
           "show an end only once this thread has ended. Neither an earlier thread's end nor this "
           "one's start may look like one");
  }
  for (int life = 0; life < 300; ++life) {  // more than a byte can count
    create([](const char*) { yield(); }, "a");
    wait_for_2(later_end_is_missed);
    expect(!threads[2].alive,
           "wait_for returns early when a number has been used %d times: there is no limit to that",
           life + 5);
  }
}

CHECK("a wait of any length ends on the first turn after the end") {
  static int turns, ended_at;
  for (const int length : {0, 1, 2, 1500}) {
    turns = length, ended_at = 0;
    create(
        [](const char*) {
          while (turns-- > 0) yield();
          ended_at = switches;
          end_from_within();
        },
        "a");
    wait_for_2(later_end_is_missed);
    expect(ended_at != 0,
           "wait_for returns before the end of a thread that yields %d times: it must go on "
           "for as long as that thread lives, with no limit",
           length);
    expect(switches == ended_at + 1,
           "wait_for yields again after the end of a thread that yields %d times: it must look "
           "after every yield, and return on its first turn after the end",
           length);
  }
}

CHECK("wait_for does not wait for a thread that is not alive") {
  create(
      [](const char*) {
        yield(), check::fail(
                     "wait_for yields although its thread is not alive: no end is to come, so it "
                     "must return at once");
      },
      "a");
  create(note_name, "b");
  yield_from_main();
  check::if_it_ends_in(check::Trouble::loop,
                       "wait_for loops for a thread that is not alive: no end is to come, so it "
                       "must return at once");
  wait_for(3);
  wait_for(4);
}

CHECK("an end is no reason to run a waiter out of turn") {
  create(take_three_turns, "a");
  create(take_three_turns, "b");
  create([](const char* name) { wait_for(2), note_name(name); }, "c");
  for (int round = 0; round < 3; ++round) yield();
  expect(!check::noted("ac") && !check::noted("acb"),
         "a ends while c waits for it, and c runs ahead of b: after an end the next thread runs, "
         "as after any yield, and a waiter waits for its turn");
}

CHECK("any thread can wait for any other") {
  static int waiter, awaited, round;
  static bool returned;
  static const auto take_part = [](const char*) {
    if (current == waiter) wait_for(awaited), returned = true;
    while (round < (current == awaited ? 2 : 4)) yield();
  };
  for (waiter = 2; waiter < max_threads; ++waiter) {
    for (awaited = 2; awaited < max_threads; ++awaited) {
      if (waiter == awaited) continue;
      returned = false;
      while (create(take_part, "a")) continue;
      for (round = 0; round <= 4; ++round) {
        yield();
        expect(returned == (round >= (waiter > awaited ? 2 : 3)),
               "in thread %d, wait_for(%d) %s: it must return on its first turn after the end, for "
               "any two numbers below max_threads",
               waiter, awaited, returned ? "returns too early" : "does not return in time");
      }
    }
  }
}

CHECK("wait_for is not fooled when the number is used again") {
  static const char name[] = "a";
  create(outlast_the_waiter, name);
  create([](const char*) { create(outlast_the_waiter, name); }, "b");
  wait_for(2);
}

CHECK("nor is a waiter other than main fooled") {
  static const char name[] = "a";
  create([](const char*) { wait_for(3), check::pass(); }, "b");
  create(outlast_the_waiter, name);
  yield();
  create(outlast_the_waiter, name);
  yield();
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
  const char* shared =
      "each waiter must go by its own record of what it waits for, which only its own thread's end "
      "may affect";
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
           "of two waiters for thread 2, one stops waiting before it has ended: a second waiter "
           "must not disturb the first");
    yield();
  }
  expect(check::noted("abc"),
         "when a ends, its waiters b and c should go on in that round, but the order was: %s. The "
         "record of an end must serve any number of waiters, and none may use it up",
         check::notes());
}

CHECK("a number that is used again can be waited for again") {
  create(note_name, "a");
  create([](const char*) { create(take_three_turns, "c"), wait_for(2); }, "b");
  wait_for(2);
  expect(check::noted("a"),
         "a waiter misses its thread's end if the number is used again and waited for: neither the "
         "new thread nor the second wait_for may wipe out what the first has yet to see");
}

CHECK("a new wait does not see the end that an older wait has yet to see") {
  create(note_name, "a");
  create(
      [](const char*) {
        create(take_three_turns, "c"), wait_for(2);
        expect(
            check::noted("ac"),
            "wait_for(2) returns before the new thread 2 has ended, while another waiter has yet "
            "to see the old one's end: each wait must go by the end of just the thread that had "
            "the number when it began");
        check::pass();
      },
      "b");
  wait_for(2);
  while (threads[3].alive) yield();
}

CHECK("a wait that is over leaves nothing behind") {
  create(note_name, "a");
  wait_for(2);
  create(note_name, "b");
  create(take_three_turns, "c");
  wait_for(3);
  expect(check::noted("abc"),
         "after a wait for thread 2, the same caller's wait_for(3) returns when a new thread 2 "
         "ends: nothing of one wait may last into the next");
}

CHECK("a waiter can be waited for") {
  create(take_three_turns, "a");
  create([](const char* name) { wait_for(2), take_three_turns(name); }, "b");
  yield();
  wait_for(3);
  expect(check::noted("ab"),
         "wait_for returns before the end of a thread that is itself in wait_for: such a thread is "
         "alive, and must be waited for like any other");
}

}  // namespace grading
