// No check knows the order of the saved registers. Each thread first switches to itself, which
// leaves a frame in the learner's own layout, and a later switch goes to that frame.
#include <cfenv>

#include <check_registers.hpp>
#include <weft/context/machine.hpp>

using namespace check;

namespace {

Subject a(0), b(1), c(2);
Area decoy;  // where a thread's saved stack pointer points until the switch stores one

// NOLINTNEXTLINE(performance-no-int-to-ptr): a jump there is a crash that can be recognised
const auto nowhere = reinterpret_cast<void (*)()>(0x800);

void*& saved(Subject& thread) { return *reinterpret_cast<void**>(thread.record.middle()); }

// ldmxcsr faults on a value that is no float mode, and Linux reports that as a bad address.
void check_float_mode_load([[maybe_unused]] const Crash& crash) {
#if defined(__x86_64__)
  const auto* code = static_cast<const unsigned char*>(crash.program_counter);
  const bool is_ldmxcsr = code[0] == 0x0f && code[1] == 0xae && (code[2] >> 3 & 7) == 2;
  expect(!is_ldmxcsr || crash.unmapped_address,
         "ldmxcsr is given something that is no float mode: the 4 bytes of stmxcsr are not in that "
         "place, or another store, such as fnstcw's, has overlapped them");
#endif
}

void check_float_mode_slot([[maybe_unused]] const weft::FloatMode& mode) {
#if defined(__x86_64__)
  for (int i = 0; i < register_count; ++i) {
    const std::uintptr_t got = probe_out.values[i];
    expect(static_cast<std::uint32_t>(got) != mode.mxcsr,
           "%s comes back holding the float mode, which needs a slot of its own: make that before "
           "storing the mode, and drop it before the pops",
           register_names[i]);
  }
#endif
}

void check_stack_pointer(Subject& from, Subject& to, const Crash* crash) {
  const char* sp = stack_pointer_after(crash);
  if (crashed_in(crash, weft_switch)) {
    point_at(*crash);
    expect(saved(from) != decoy.middle() || decoy.holds(sp),
           "the switch crashes before it has stored the stack pointer");
  }
  expect(saved(from) != decoy.middle(), "the stack pointer is never stored in *from");
  expect(!decoy.holds(sp),
         "*to is read before *from is written, but a thread may switch to itself");
  expect(!to.record.holds(sp), "the stack pointer is set to `to` itself instead of to *to");
  expect(&from == &to || !from.stack.holds(sp),
         "the switch stays on the old stack: the stack pointer is never loaded from *to");
  expect(to.stack.holds(sp), "the stack pointer ends up on neither thread's stack");
  if (crashed_in(crash, weft_switch)) {
    check_float_mode_load(*crash);
    fail_by(*crash);
  }

  const std::ptrdiff_t off = sp - reinterpret_cast<char*>(to.stack.middle());
  expect(off == 0, "the stack pointer is off by %td: the switch takes %s off than it put on",
         std::abs(off), off > 0 ? "more" : "less");
  expect(!crash, "the switch returns to something that is not the return address");
}

void switch_between(Subject& from, Subject& to) {
  saved(from) = decoy.middle();
  const void* target = saved(to);
  weft::FloatMode mode{};
  weft::store_float_mode(mode);
  const Crash* crash = from.call(weft_switch, &saved(from), &saved(to));
  check_constants(crash, weft_switch);
  expect(&from == &to || saved(to) == target,
         "*to is overwritten: `from` and `to` are the wrong way round");
  check_stack_pointer(from, to, crash);
  expect(static_cast<int>(probe_out.call_site) == to.number,
         "the switch returns to the old thread's caller: the return address is not restored");
  check_float_mode_slot(mode);
  check_registers(from, to);
  expect(from.stack.is_untouched_from(0),
         "the switch writes above the stack pointer, over its caller's variables");
}

}  // namespace

CHECK("a thread can switch to itself") { switch_between(a, a); }

CHECK("a switch goes on in the other thread, with its registers") {
  switch_between(b, b);
  switch_between(a, b);
}

CHECK("each of three threads keeps its own registers") {
  switch_between(b, b);
  switch_between(a, b);
  switch_between(c, a);
  switch_between(b, c);
}

CHECK("each thread keeps its own float mode") {
  weft::FloatMode wanted{}, got{};
  std::fesetround(FE_UPWARD);
  weft::store_float_mode(wanted);
  switch_between(b, b);
  std::fesetround(FE_TONEAREST);
  switch_between(a, b);
  weft::store_float_mode(got);
#if defined(__x86_64__)
  expect(got.mxcsr == wanted.mxcsr, "mxcsr is not restored, so threads share a float mode");
  expect(got.x87 == wanted.x87, "the x87 control word is not restored: long double needs it");
#else
  expect(got.fpcr == wanted.fpcr, "fpcr is not restored, so threads share a float mode");
#endif
}

CHECK("it can start a thread from a frame made by hand") {
  switch_between(a, a);
  const auto size = reinterpret_cast<char*>(a.stack.middle()) - static_cast<char*>(saved(a));
  expect(size == sizeof(weft::SavedFrame),
         "the saved frame is %td bytes, but new threads are given one of %zu", size,
         sizeof(weft::SavedFrame));

  weft::SavedFrame frame = {};
  weft::store_float_mode(frame.float_mode);
  frame.return_address = nowhere;
  saved(b) = new (reinterpret_cast<weft::SavedFrame*>(b.stack.middle()) - 1) auto(frame);
  const Crash* crash = a.call(weft_switch, &saved(a), &saved(b));
  expect(crash && crash->program_counter == reinterpret_cast<void*>(frame.return_address),
         "a new thread does not start: the return address belongs in the frame's highest slot");
}
