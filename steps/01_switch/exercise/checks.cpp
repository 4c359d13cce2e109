// No check knows the order of the saved registers. Each thread first switches to itself, which
// leaves a frame in the learner's own layout, and a later switch goes to that frame.
#include <cfenv>
#include <cstdio>
#include <cstring>

#include <check_registers.hpp>
#include <weft/context/machine.hpp>

using namespace check;

namespace {

constexpr std::ptrdiff_t frame_bytes = sizeof(weft::SavedFrame);

thread_local Subject a(0), b(1), c(2);  // so that their addresses need more than 32 bits
Area decoy;  // where a thread's saved stack pointer points until the switch stores one

void*& saved(Subject& thread) { return *reinterpret_cast<void**>(thread.record.middle()); }
char* top_of(Subject& thread) { return reinterpret_cast<char*>(thread.stack.middle()); }

const Crash* call_switch(Subject& from, Subject& to) {
  saved(from) = decoy.middle();
  expecting("weft_switch ends with a return");
  const Crash* crash = from.call(weft_switch, &saved(from), &saved(to));
  check_constants(crash, weft_switch);
  if (crashed_in(crash, weft_switch)) point_at(*crash);
  return crash;
}

// To a stack with no frame on it, so the switch ends in a crash, having shown its first half.
const Crash* switch_to_nobody() {
  saved(b) = b.stack.middle();
  return call_switch(a, b);
}

// How far below its top `a` has these bytes on its stack, or 0.
std::ptrdiff_t depth_of(const void* bytes, std::size_t size) {
  for (std::ptrdiff_t depth = 2; depth <= 2 * frame_bytes; depth += 2) {
    if (std::memcmp(top_of(a) - depth, bytes, size) == 0) return depth;
  }
  return 0;
}

// ldmxcsr faults on a value that is no float mode, and Linux reports that as a bad address.
void check_float_mode_load([[maybe_unused]] const Crash& crash) {
#if defined(__x86_64__)
  const auto* code = static_cast<const unsigned char*>(crash.program_counter);
  const bool is_ldmxcsr = code[0] == 0x0f && code[1] == 0xae && (code[2] >> 3 & 7) == 2;
  expect(!is_ldmxcsr || crash.unmapped_address,
         "ldmxcsr is given something that is no float mode: it must load the 4 bytes that stmxcsr "
         "stored, unchanged, from the same offset of the new frame");
#endif
}

void check_float_mode_saved(const char* name, const void* bytes, std::size_t size, int offset) {
  const std::ptrdiff_t depth = depth_of(bytes, size);
  expect(depth != 0,
         "%s is not in the saved frame, or not whole: it must be stored in the "
         "frame's lowest slot, at offset %d, before the stack pointer changes, and nothing may be "
         "stored over it",
         name, offset);
  expect(
      depth == frame_bytes - offset,
      "%s is stored at offset %td from the saved stack pointer, but first_frame puts it at offset "
      "%d: the float mode has the lowest slot of the finished frame, below every register",
      name, frame_bytes - depth, offset);
}

// What the second half did wrong, when it took less or more off the stack than a frame.
[[noreturn]] void explain_imbalance(Subject& from, std::ptrdiff_t off,
                                    const weft::FloatMode& mode) {
  std::uint32_t mode_bits = 0;
  std::memcpy(&mode_bits, &mode, sizeof mode_bits);
  char detail[160] = "";
  for (int i = 0; i < register_count; ++i) {
    if (probe_out.values[i] == from.value(i)) {
      std::snprintf(detail, sizeof detail, ". %s keeps the old thread's value", register_names[i]);
    } else if (mode_bits != 0 && static_cast<std::uint32_t>(probe_out.values[i]) == mode_bits) {
      std::snprintf(detail, sizeof detail, ". The float mode's slot ends up in %s",
                    register_names[i]);
    }
  }
  fail(
      "the stack pointer is off by %td: the switch takes %s off than it put on%s. The frame is "
      "saved rightly, and the second half must undo each step of the first exactly once, or the "
      "return goes astray",
      std::abs(off), off > 0 ? "more" : "less", detail);
}

void switch_between(Subject& from, Subject& to) {
  weft::FloatMode mode{};
  weft::store_float_mode(mode);
  const Crash* crash = call_switch(from, to);
  const char* sp = stack_pointer_after(crash);
  expect(!decoy.holds(sp),
         "*to is read before *from is written, but a thread may switch to itself");
  if (crashed_in(crash, weft_switch)) {
    check_float_mode_load(*crash);
    fail_by(*crash);
  }
  const auto* trampoline =
      reinterpret_cast<const char*>(weft_thread_start);  // it comes next in the file
  const char* caller = to.stack.holds(sp) ? *reinterpret_cast<const char* const*>(sp) : nullptr;
  expect(caller <= trampoline || caller > trampoline + 16,
         "the switch runs off its end, into the next function: it must end with a return");
  expect(crash || sp == top_of(to),
         "the switch goes on at the return address, but with the stack pointer off by %td: the "
         "whole frame must be taken off the stack, the return address included, and no more",
         std::abs(sp - top_of(to)));
  if (sp != top_of(to)) explain_imbalance(from, sp - top_of(to), mode);
  expect(!crash,
         "the switch goes on at something that is not the return address, which is in the new "
         "frame's highest slot");
  expect(static_cast<int>(probe_out.call_site) == to.number,
         "the switch returns to the old thread's caller: the return address is not restored, but "
         "it must come from the new thread's frame");
  check_registers(from, to);
  expect(from.stack.is_untouched_from(0) && to.stack.is_untouched_from(0),
         "the switch writes above its frame, over its caller's variables");
}

void check_float_mode(const char* name, std::uint64_t got, std::uint64_t own, std::uint64_t old) {
  expect(got != old,
         "%s is not restored, so threads share a float mode: it is saved, but the new thread goes "
         "on with the old one's. Load it from the new frame, after the stack pointer has changed, "
         "and do not change it after that",
         name);
  expect(got == own,
         "%s comes back as neither thread's: it must be loaded from where it was stored, at the "
         "same offset of the new frame, before its slot is dropped",
         name);
}

}  // namespace

CHECK("the stack pointer is stored in *from, and loaded from *to") {
  const Crash* crash = switch_to_nobody();
  const char* sp = stack_pointer_after(crash);
  const bool stored = saved(a) != decoy.middle(), to_is_kept = saved(b) == b.stack.middle();
  expect(stored || !to_is_kept || !crashed_in(crash, weft_switch) || !a.stack.holds(sp),
         "the switch crashes before it has stored the stack pointer: the only addresses that it "
         "may use are the stack pointer, and `from` and `to` as they were passed");
  expect(to_is_kept || stored,
         "the stack pointer is stored in *to, and not in *from: `from` and `to` are the wrong way "
         "round");
  expect(to_is_kept,
         "*to is overwritten, but the switch must only load the stack pointer from it, so it may "
         "only be a source");
  expect(!decoy.holds(sp),
         "the stack pointer is loaded from *from, where it should be stored: *from is the "
         "destination of the old one, and *to the source of the new");
  expect(stored,
         "the stack pointer is never stored in *from, so nobody can switch back: an instruction "
         "must copy it into the memory that `from` points at");
  expect(!b.stack.holds(saved(a)),
         "*from gets the new thread's stack pointer: it is stored after the load from *to, and "
         "must be stored before");
  expect(a.stack.holds(saved(a)),
         "*from gets %p, which is not the stack pointer: store all 64 bits of that register "
         "itself, not another, nor what it points at",
         saved(a));
  expect(!b.record.holds(sp),
         "the stack pointer is set to `to` itself instead of to *to: load it from the memory that "
         "`to` points at");
  expect(!a.stack.holds(sp),
         "the switch stays on the old stack: the stack pointer is never loaded from *to");
  expect(b.stack.holds(sp),
         "the stack pointer ends up on neither thread's stack: it must be loaded from *to, and "
         "from then on only be moved over the frame");
}

CHECK("the frame is the one that first_frame forges") {
  std::fesetround(FE_UPWARD);
  weft::FloatMode mode{};
  weft::store_float_mode(mode);
  a.upper_half = 0x7700'0000;
  switch_to_nobody();
  const std::ptrdiff_t size = top_of(a) - static_cast<char*>(saved(a));
  for (int i = 0; i < register_count; ++i) {
    const std::uintptr_t value = a.value(i);
    const std::ptrdiff_t depth = depth_of(&value, sizeof value);
    expect(
        depth != 0 || std::count(b.stack.words, std::end(b.stack.words), value) == 0,
        "%s is saved on the new thread's stack: all saving comes before the stack pointer changes",
        register_names[i]);
    expect(depth != 0,
           "%s is not saved: its value is in no slot of the frame. Each callee-saved register must "
           "be pushed, before anything changes it, and have that slot to itself, with neither "
           "another register nor the float mode stored over it",
           register_names[i]);
    expect(depth <= size,
           "%s is saved below the stack pointer that is stored in *from, and so outside the frame: "
           "the stack pointer must be stored last, when the frame is complete",
           register_names[i]);
  }
  expect(size >= frame_bytes,
         "the saved frame is %td bytes, but new threads are given one of %td: the registers are "
         "all there, and the float mode needs a whole slot below them, made before the stack "
         "pointer is stored",
         size, frame_bytes);
  expect(size == frame_bytes,
         "the saved frame is %td bytes, but new threads are given one of %td: it has one slot for "
         "each callee-saved register, the float mode and the return address, and no other",
         size, frame_bytes);
#if defined(__x86_64__)
  check_float_mode_saved("mxcsr", &mode.mxcsr, sizeof mode.mxcsr, 0);
  check_float_mode_saved("the x87 control word", &mode.x87, sizeof mode.x87, 4);
#else
  check_float_mode_saved("fpcr", &mode.fpcr, sizeof mode.fpcr, 0);
#endif
  const std::uintptr_t address = a.return_address();
  expect(a.stack.middle()[-1] == address,
         "the frame's highest slot does not hold the return address, which is where first_frame "
         "puts a new thread's start");
}

CHECK("a switch goes on in the other thread, with its registers") {
  saved(a) = a.stack.middle();
  call_switch(b, a);  // only to leave a frame
  a.stack = {};
  switch_between(a, b);
}

CHECK("a thread can switch to itself") {
  const Crash* crash = call_switch(a, a);
  expect(saved(a) != decoy.middle(),
         "when `from` and `to` are the same, the stack pointer is not stored in *from: that switch "
         "must save and restore like any other");
  expect(crash || stack_pointer_after(crash) != top_of(a) || saved(a) == top_of(a) - frame_bytes,
         "when `from` and `to` are the same, *from is not left at a whole frame: that switch must "
         "save and restore like any other");
  switch_between(a, a);
}

CHECK("each of three threads keeps its own registers") {
  rule("all that a thread needs is in its own frame, and all 64 bits of each register count");
  a.upper_half = b.upper_half = c.upper_half = 0x77;
  switch_between(b, b);
  switch_between(a, b);
  switch_between(c, a);
  switch_between(b, c);
}

CHECK("each thread keeps its own float mode") {
  weft::FloatMode own{}, old{}, got{};
  std::fesetround(FE_UPWARD);
  weft::store_float_mode(own);
  switch_between(b, b);
  std::fesetenv(FE_DFL_ENV);
  weft::store_float_mode(old);
  switch_between(a, b);
  weft::store_float_mode(got);
#if defined(__x86_64__)
  check_float_mode("mxcsr", got.mxcsr, own.mxcsr, old.mxcsr);
  check_float_mode("the x87 control word", got.x87, own.x87, old.x87);
#else
  check_float_mode("fpcr", got.fpcr, own.fpcr, old.fpcr);
#endif
}

CHECK("the whole float mode is kept, whatever the other thread's is") {
#if defined(__x86_64__)
  rule("all of mxcsr and all of the x87 control word are loaded from the new frame, every time");
  const auto load = [](const weft::FloatMode& mode) {
    asm volatile("ldmxcsr %0; fldcw %1" : : "m"(mode.mxcsr), "m"(mode.x87));
  };
  // The usual mode, then with tiny numbers flushed to zero, then with a shorter long double.
  constexpr weft::FloatMode modes[] = {{0x1f80, 0x37f}, {0x9fc0, 0x37f}, {0x1f80, 0x27f}};
  for (const weft::FloatMode& own : modes) {
    for (const weft::FloatMode& old : modes) {
      weft::FloatMode got{};
      load(own), switch_between(b, b);
      load(old), switch_between(a, b);
      weft::store_float_mode(got);
      expect(got.mxcsr == own.mxcsr && got.x87 == own.x87,
             "a thread left with mxcsr %#x and x87 control word %#x, and comes back with %#x and "
             "%#x, from a thread that had %#x and %#x",
             own.mxcsr, own.x87, got.mxcsr, got.x87, old.mxcsr, old.x87);
    }
  }
#else
  rule("all of fpcr is loaded from the new frame, every time");
  const auto load = [](std::uint64_t fpcr) { asm volatile("msr fpcr, %0" : : "r"(fpcr)); };
  constexpr std::uint64_t modes[] = {0, 1 << 24};  // the second flushes tiny numbers to zero
  for (const std::uint64_t own : modes) {
    for (const std::uint64_t old : modes) {
      weft::FloatMode got{};
      load(own), switch_between(b, b);
      load(old), switch_between(a, b);
      weft::store_float_mode(got);
      expect(got.fpcr == own,
             "a thread left with fpcr %#lx, and comes back with %#lx, from a thread that had %#lx",
             own, got.fpcr, old);
    }
  }
#endif
}

CHECK("it can start a thread from a frame made by hand") {
  weft::SavedFrame frame = {};
  weft::store_float_mode(frame.float_mode);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a jump there is a crash that can be recognised
  frame.return_address = reinterpret_cast<void (*)()>(0x800);
  saved(b) = new (top_of(b) - frame_bytes) auto(frame);
  const Crash* crash = call_switch(a, b);
  expect(crash && crash->program_counter == reinterpret_cast<void*>(frame.return_address),
         "a new thread does not start: the switch must go on at the address in the frame's highest "
         "slot, and need nothing that is not in the frame");
}
