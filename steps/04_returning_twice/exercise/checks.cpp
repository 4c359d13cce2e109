// The registers may lie in the buffer in any order. Only its first two slots are fixed.
#include <check_registers.hpp>

using namespace check;

extern "C" int weft_save(void* buffer);
extern "C" void weft_restore(const void* buffer);

namespace {

constexpr int buffer_slots = 21;
Subject a(0), b(1), c(2);

int result() { return static_cast<int>(probe_out.result); }

void save(Subject& thread) {
  const Crash* crash = thread.call(weft_save, thread.record.middle());
  check_constants(crash, weft_save);
  expect(!crash, "weft_save crashes instead of returning");
  expect(stack_pointer_after(crash) == reinterpret_cast<char*>(thread.stack.middle()),
         "weft_save moves the stack pointer; it should only look");
  expect(!thread.record.is_untouched_from(0), "weft_save stores nothing in the buffer");
  expect(thread.record.is_untouched_from(buffer_slots), "weft_save writes past the buffer's end");
  expect(result() == 0,
         "the first return must give 0, or the caller cannot tell it from the second");
  check_registers(thread, thread);
  // The thread goes on and makes other calls, so nothing below its stack pointer lasts.
  std::fill(thread.stack.words, thread.stack.middle(), untouched);
}

void restore(Subject& from, Subject& to) {
  const Crash* crash = from.call(weft_restore, to.record.middle());
  const char* sp = stack_pointer_after(crash);
  check_constants(crash, weft_restore);
  expect(!crashed_in(crash, weft_restore), "weft_restore crashes before it jumps");
  expect(crash || static_cast<int>(probe_out.call_site) == to.number,
         "weft_restore returns to its own caller, not to the one who called weft_save");
  expect(to.stack.holds(sp), "the stack pointer is not restored");
  expect(!crash,
         "weft_restore jumps into nothing: the return address must be kept in the buffer, "
         "since later calls overwrite the stack");
  const std::ptrdiff_t off = sp - reinterpret_cast<char*>(to.stack.middle());
  expect(off == 0, "the stack pointer is off by %td: save it as it will be after the return",
         std::abs(off));
  expect(result() == 1, "the second return must give 1, not %d", result());
  check_registers(from, to);
}

}  // namespace

CHECK("weft_save fills the buffer and returns 0") { save(a); }

CHECK("weft_restore makes it return again, with 1") {
  save(a);
  restore(b, a);
}

CHECK("each buffer is a place of its own, and can be used again") {
  save(a);
  save(b);
  restore(c, a);
  restore(a, b);
  restore(b, a);
}

CHECK("a buffer made by hand starts a thread") {
  save(a);
  expect(a.stack.middle() == *reinterpret_cast<void**>(a.record.middle()),
         "slot 0 must hold the stack pointer as it is after the return; first_buffer relies on it");
  constexpr std::uintptr_t nowhere = 0x800;
  a.record.middle()[1] = nowhere;
  const Crash* crash = b.call(weft_restore, a.record.middle());
  expect(crash && reinterpret_cast<std::uintptr_t>(crash->program_counter) == nowhere,
         "slot 1 must say where to go on; first_buffer relies on it");
}
