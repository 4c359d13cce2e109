// The registers may lie in the buffer in any order. Only its first two slots are fixed.
#include <bit>

#include <check_registers.hpp>

using namespace check;

extern "C" int weft_save(void* buffer);
extern "C" void weft_restore(const void* buffer);
extern "C" void weft_restore_with(const void* buffer, int value);

namespace {

constexpr int buffer_slots = 21;
constexpr std::uintptr_t callers_variable = 0x7a0;
Subject a(0), b(1), c(2);

int result() { return static_cast<int>(probe_out.result); }

void check_saved_stack_pointer(Subject& thread) {
  const std::uintptr_t slot = thread.record.middle()[0];
  const auto off =
      static_cast<std::intptr_t>(slot - std::bit_cast<std::uintptr_t>(thread.stack.middle()));
  expect(slot != untouched, "weft_save stores nothing in slot 0, where the stack pointer belongs");
  expect(slot != callers_variable,
         "slot 0 holds what the stack pointer points at, not the stack pointer: the memory at that "
         "address was read, where the address itself is wanted");
  expect(thread.stack.holds(std::bit_cast<void*>(slot)),
         "slot 0 should hold the stack pointer, but it holds %#zx, which is not on the stack",
         slot);
  expect(off == 0,
         "the stack pointer in slot 0 is off by %td: save it as it will be after the return",
         std::abs(off));
}

void save(Subject& thread) {
  expecting("weft_save returns");
  *thread.stack.middle() = callers_variable;
  const Crash* crash = thread.call(weft_save, thread.record.middle());
  check_constants(crash, weft_save);
  if (crash) fail_by(*crash);
  expect(stack_pointer_after(crash) == reinterpret_cast<char*>(thread.stack.middle()),
         "weft_save moves the stack pointer; it should only look");
  expect(!thread.record.is_untouched_from(0), "weft_save stores nothing in the buffer");
  expect(thread.record.is_untouched_from(buffer_slots), "weft_save writes past the buffer's end");
  expect(result() == 0,
         "the first return must give 0, or the caller cannot tell it from the second");
  check_registers(thread, thread);
  expect(*thread.stack.middle() == callers_variable && thread.stack.is_untouched_from(1),
         "weft_save writes over its caller's variables");
  check_saved_stack_pointer(thread);
  // The thread goes on and makes other calls, so nothing below its stack pointer lasts.
  std::fill(thread.stack.words, thread.stack.middle(), untouched);
}

// A register that comes back wrong is the save's fault if its value is in no slot.
void check_buffer_holds_registers(Subject& thread) {
  const std::uintptr_t* buffer = thread.record.middle();
  for (int i = 0; i < register_count; ++i) {
    if (probe_out.values[i] == thread.value(i)) continue;
    expect(std::count(buffer, buffer + buffer_slots, thread.value(i)) > 0,
           "the value of %s is in no slot of the buffer: it is never stored, or something else is "
           "stored in the same slot",
           register_names[i]);
  }
}

template <class Function>
void go_back(Subject& from, Subject& to, const char* name, Function* function,
             std::uintptr_t second) {
  expecting("%s goes on where weft_save was called", name);
  const Crash* crash = from.call(function, to.record.middle(), std::bit_cast<void*>(second));
  const char* sp = stack_pointer_after(crash);
  check_constants(crash, function);
  check_constants(crash, weft_restore);
  expect(!crash || reinterpret_cast<std::uintptr_t>(crash->program_counter) != untouched,
         "%s jumps to an address that is not the saved one: the return address must be kept in "
         "the buffer, since later calls overwrite the stack",
         name);
  if (crash && reinterpret_cast<std::uintptr_t>(crash->program_counter) == callers_variable) {
    expect(to.record.middle()[1] != callers_variable,
           "slot 1 holds a variable of the caller's, from just above the return address");
    fail(
        "%s goes to what is on top of the restored stack, as `ret` does on x86-64: the return "
        "address is no longer there, but in slot 1",
        name);
  }
  if (crash) fail_by(*crash);
  expect(static_cast<int>(probe_out.call_site) == to.number,
         "%s returns to its own caller, not to the one who called weft_save", name);
  expect(to.stack.holds(sp), "the stack pointer is not restored by %s", name);
  const std::ptrdiff_t off = sp - reinterpret_cast<char*>(to.stack.middle());
  expect(off == 0, "after %s, the stack pointer is off by %td from the one in slot 0", name,
         std::abs(off));
  check_buffer_holds_registers(to);
  check_registers(from, to);
}

void restore(Subject& from, Subject& to) {
  go_back(from, to, "weft_restore", weft_restore, 99);  // it has no second argument to rely on
  expect(result() != 99,
         "the second return must give 1, not 99: weft_restore has no second argument, but passes "
         "on whatever its caller left in that register");
  expect(result() == 1, "the second return must give 1, not %d", result());
}

// The calling convention lets a caller leave anything in the upper half of an int's register.
void restore_with(Subject& from, Subject& to, int value, std::uintptr_t upper_half = 0) {
  go_back(from, to, "weft_restore_with", weft_restore_with,
          upper_half << 32 | static_cast<std::uint32_t>(value));
  const int wanted = value == 0 ? 1 : value;
  expect(value >= 0 || result() != 1,
         "weft_restore_with(buffer, %d) must make the save return %d, not 1: only 0 becomes 1, so "
         "the test is for equality, not for which is greater",
         value, value);
  expect(result() == wanted, "weft_restore_with(buffer, %d) must make the save return %d, not %d%s",
         value, wanted, result(),
         upper_half == 0 ? "" : ", whatever is in the upper half of the argument's register");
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
  constexpr std::uintptr_t nowhere = 0x800;
  a.record.middle()[1] = nowhere;
  const Crash* crash = b.call(weft_restore, a.record.middle());
  expect(crash && reinterpret_cast<std::uintptr_t>(crash->program_counter) == nowhere,
         "slot 1 must say where to go on; first_buffer relies on it");
}

CHECK("weft_restore_with makes it return a value, but never 0") {
  save(a);
  for (const int value : {7, 1, -3, 256, 0}) restore_with(b, a, value);
  restore_with(b, a, 0, 1);
}
