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
thread_local Subject a(0), b(1), c(2);  // so that their addresses need more than 32 bits

int result() { return static_cast<int>(probe_out.result); }

std::uintptr_t top_of(Subject& thread) {
  return std::bit_cast<std::uintptr_t>(thread.stack.middle());
}

void check_slot_0(Subject& thread) {
  const std::uintptr_t* slots = thread.record.middle();
  const auto off = static_cast<std::intptr_t>(slots[0] - top_of(thread));
  expect(slots[0] != untouched,
         "weft_save stores nothing in slot 0, where the stack pointer belongs");
  expect(slots[0] != thread.return_address() || !thread.stack.holds(std::bit_cast<void*>(slots[1])),
         "slots 0 and 1 are the wrong way round: first_buffer relies on the stack pointer being in "
         "slot 0, and the return address in slot 1");
  expect(slots[0] != thread.return_address(),
         "slot 0 holds the return address, which belongs in slot 1: slot 0 is for the stack "
         "pointer itself, as it is after the return");
  expect(slots[0] != callers_variable,
         "slot 0 holds what the stack pointer points at, not the stack pointer: the memory at that "
         "address was read, where the address itself is wanted");
  if (const char* name = thread.register_with(slots[0])) {
    fail(
        "slot 0 holds %s: slots 0 and 1 are for the stack pointer and the return address, and the "
        "registers begin at slot 2, 16 bytes in",
        name);
  }
  expect(thread.stack.holds(std::bit_cast<void*>(slots[0])),
         "slot 0 should hold the stack pointer, but it holds %#zx, which is not on the stack: "
         "store all 64 bits, and nothing over them. Slot n begins 8 * n bytes in",
         slots[0]);
  expect(off == 0,
         "the stack pointer in slot 0 is off by %td, too %s: save it as it will be after the "
         "return. On x86-64 that is 8 above rsp inside weft_save, since the return takes its "
         "address off the stack",
         std::abs(off), off < 0 ? "low" : "high");
}

void check_slot_1(Subject& thread) {
  const std::uintptr_t slot = thread.record.middle()[1];
  expect(slot != untouched,
         "weft_save stores nothing in slot 1: the return address must be kept in the buffer, since "
         "later calls overwrite the stack");
  expect(slot != callers_variable,
         "slot 1 holds a variable of the caller's, from just above the return address: that is at "
         "the very top of the stack");
  expect(!thread.stack.holds(std::bit_cast<void*>(slot)),
         "slot 1 holds an address on the stack, not the return address: load what is stored at the "
         "top of the stack, since later calls overwrite that place");
  if (const char* name = thread.register_with(slot)) {
    fail("slot 1 holds %s, not the return address: the registers begin at slot 2, 16 bytes in",
         name);
  }
  expect(slot == thread.return_address(),
         "slot 1 holds %#zx, but must hold the address that weft_save returns to, in its caller: "
         "all 64 bits, with nothing stored over them",
         slot);
}

void check_saved_registers(Subject& thread) {
  const std::uintptr_t* buffer = thread.record.middle();
  for (int i = 0; i < register_count; ++i) {
    const char* name = register_names[i];
    expect(probe_out.values[i] != untouched,
           "weft_save loads %s from the buffer, where it should store it: mind which operand is "
           "the source",
           name);
    expect(probe_out.values[i] == thread.value(i),
           "weft_save changes %s, which is callee-saved: its caller counts on it after the first "
           "return too, so only scratch registers may change",
           name);
    if (std::count(buffer, buffer + buffer_slots, thread.value(i)) > 0) continue;
    expect(thread.upper_half == 0,
           "only the lower 32 bits of %s are saved: all 64 must be, with nothing stored over them",
           name);
    expect(std::count(thread.stack.words, thread.stack.middle(), thread.value(i)) == 0,
           "%s is kept on the stack, which the caller goes on using: it belongs in the buffer",
           name);
    fail(
        "the value of %s is in no slot of the buffer: it is never stored, or something else is "
        "stored in the same slot. Each callee-saved register needs 8 bytes of its own",
        name);
  }
}

void save(Subject& thread) {
  expecting("weft_save ends with a return");
  *thread.stack.middle() = callers_variable;
  const Crash* crash = thread.call(weft_save, thread.record.middle());
  check_constants(crash, weft_save);
  const std::ptrdiff_t moved = stack_pointer_after(crash) - std::bit_cast<char*>(top_of(thread));
  expect(std::bit_cast<std::uintptr_t>(stack_pointer_after(crash)) - untouched > 8,
         "weft_save loads the stack pointer from the buffer, where it should store it: mind which "
         "operand is the source");
  expect(!crash || crashed_in(crash, weft_save) || moved == 0,
         "weft_save changes the stack pointer, so its return goes astray: it should only look, and "
         "leave nothing pushed or popped");
  if (crash) fail_by(*crash);
  expect(moved == 0, "weft_save moves the stack pointer by %td; it should only look", moved);
  expect(!thread.record.is_untouched_from(0),
         "weft_save stores nothing in the buffer, whose address is its argument: nothing kept "
         "elsewhere is this buffer's own");
  expect(thread.record.is_untouched_from(buffer_slots) &&
             std::count(thread.record.words, thread.record.middle(), untouched) == Area::half,
         "weft_save writes outside the buffer, which has %d slots from its address upwards",
         buffer_slots);
  expect(*thread.stack.middle() == callers_variable && thread.stack.is_untouched_from(1),
         "weft_save writes over its caller's variables: it must keep nothing on the stack");
  check_slot_0(thread);
  check_slot_1(thread);
  check_saved_registers(thread);
  expect(
      result() == 0,
      "the first return must give 0, or the caller cannot tell it from the second, but "
      "weft_save leaves %d in the result register: it must put 0 in all 32 bits, and then return",
      result());
  // The thread goes on and makes other calls, so nothing below its stack pointer lasts.
  std::fill(thread.stack.words, thread.stack.middle(), untouched);
}

// `name` has crashed, or has jumped to where there is no code.
[[noreturn]] void explain_landing(const char* name, Subject& to, const Crash& crash) {
  const auto place = reinterpret_cast<std::uintptr_t>(crash.program_counter);
  expect(place != untouched,
         "%s jumps to an address that is not the saved one: it must be taken from slot 1 of the "
         "buffer, since later calls overwrite the stack",
         name);
  expect(place != callers_variable,
         "%s goes to what is on top of the restored stack, as `ret` does on x86-64: the return "
         "address is no longer there, but in slot 1",
         name);
  expect(place != top_of(to),
         "%s jumps to the stack pointer, from slot 0: where to go on is in slot 1", name);
  expect(!to.record.holds(crash.program_counter),
         "%s jumps into the buffer itself, not to the address that is stored in slot 1", name);
  if (const char* saved = to.register_with(place)) {
    fail("%s jumps to the saved value of %s: where to go on is in slot 1", name, saved);
  }
  fail_by(crash);
}

template <class Function>
void go_back(Subject& from, Subject& to, const char* name, Function* function,
             std::uintptr_t second) {
  expecting("%s loads the registers from the buffer, and jumps to where slot 1 says", name);
  const Area before = to.record;
  const Crash* crash = from.call(function, to.record.middle(), std::bit_cast<void*>(second));
  const char* sp = stack_pointer_after(crash);
  check_constants(crash, function);
  check_constants(crash, weft_restore);
  for (int slot = 0; slot < buffer_slots; ++slot) {
    const std::uintptr_t was = before.words[Area::half + slot];
    expect(was == untouched || was == to.record.middle()[slot],
           "%s writes to slot %d of the buffer: it must only load from it, since a buffer can be "
           "restored more than once",
           name, slot);
  }
  expect(to.record.is_untouched_from(buffer_slots),
         "%s writes past the end of the buffer, which has %d slots and must only be read", name,
         buffer_slots);
  if (crash) explain_landing(name, to, *crash);
  expect(static_cast<int>(probe_out.call_site) == to.number,
         "%s returns to its own caller, not to the one who called weft_save: it must jump to the "
         "address in slot 1",
         name);
  expect(!from.stack.holds(sp),
         "the stack pointer is not restored by %s: it must be loaded from slot 0", name);
  expect(to.stack.holds(sp),
         "%s loads the stack pointer with something other than what is in slot 0", name);
  const std::ptrdiff_t off = sp - reinterpret_cast<char*>(to.stack.middle());
  expect(off == 0,
         "after %s, the stack pointer is off by %td from the one in slot 0: that is already as it "
         "is after the return, so it must be exactly that at the jump, with nothing added, pushed "
         "or popped",
         name, std::abs(off));
  expect(*to.stack.middle() == callers_variable && to.stack.is_untouched_from(1),
         "%s writes at or above the restored stack pointer, over a variable of weft_save's caller",
         name);
  check_registers(from, to, name);
  expect(
      result() != static_cast<int>(to.return_address()) && result() != static_cast<int>(top_of(to)),
      "%s leaves an address from the buffer in the result register: that must hold the result at "
      "the jump, whatever it was used for before",
      name);
}

// weft_restore may do its work by weft_restore_with, so this is asked of both.
void check_test_is_not_inverted(Subject& from, Subject& to) {
  const auto gives = [&](std::uintptr_t value, int wanted) {
    return !from.call(weft_restore_with, to.record.middle(), std::bit_cast<void*>(value)) &&
           result() == wanted;
  };
  expect(!gives(7, 1) || !gives(0, 0),
         "weft_restore_with makes the save return 1 for a value of 7, and 0 for 0: its test is the "
         "wrong way round, since only 0 becomes 1");
}

void restore(Subject& from, Subject& to) {
  go_back(from, to, "weft_restore", weft_restore, 99);  // it has no second argument to rely on
  const int got = result();
  if (got == 0) check_test_is_not_inverted(from, to);
  expect(got != 99,
         "the second return must give 1, not 99: weft_restore has no second argument, but passes "
         "on whatever its caller left in that register");
  expect(
      got != 0,
      "the second return must give 1, but weft_restore gives 0, which looks like the first return");
  expect(got == 1,
         "the second return must give 1, but weft_restore does not put that in the result "
         "register, which holds %d",
         got);
}

// The calling convention lets a caller leave anything in the upper half of an int's register.
int result_with(Subject& from, Subject& to, int value, std::uintptr_t upper_half = 0) {
  go_back(from, to, "weft_restore_with", weft_restore_with,
          upper_half << 32 | static_cast<std::uint32_t>(value));
  return result();
}

void restore_with(Subject& from, Subject& to, int value) {
  const int got = result_with(from, to, value), wanted = value == 0 ? 1 : value;
  expect(got == wanted,
         "weft_restore_with(buffer, %d) must make the save return %d, not %d: only 0 becomes 1, "
         "and every other `value` comes back unchanged, with its sign and all its 32 bits",
         value, wanted, got);
}

template <class Function>
void start_by_hand(const char* name, Function* function) {
  constexpr std::uintptr_t nowhere = 0x800;
  save(a);
  a.record.middle()[0] = top_of(c);
  a.record.middle()[1] = nowhere;
  const Crash* crash = b.call(function, a.record.middle());
  expect(crash && reinterpret_cast<std::uintptr_t>(crash->program_counter) == nowhere,
         "%s does not go on at the address in slot 1, but first_buffer relies on that to start a "
         "thread",
         name);
  expect(stack_pointer_after(crash) == static_cast<void*>(c.stack.middle()),
         "%s does not take the stack pointer from slot 0, but first_buffer relies on that to start "
         "a thread",
         name);
}

}  // namespace

CHECK("weft_save fills the buffer and returns 0") { save(a); }

CHECK("weft_restore makes it return again, with 1") {
  save(a);
  restore(b, a);
}

CHECK("each buffer is a place of its own, and can be used again") {
  rule(
      "all that a restore needs is in the buffer that it is given, and all 64 bits of each "
      "register count");
  a.upper_half = b.upper_half = c.upper_half = 0x77;
  save(a);
  save(b);
  restore(c, a);
  restore(a, b);
  restore(b, a);
}

CHECK("a buffer made by hand starts a thread") { start_by_hand("weft_restore", weft_restore); }

CHECK("weft_restore_with makes it return a value, but never 0") {
  save(a);
  if (result_with(b, a, 7) == 1) check_test_is_not_inverted(b, a);
  for (const int value : {7, 1, 2, 6, -3, -1, 256, 1 << 16, INT32_MAX, INT32_MIN, 0}) {
    restore_with(b, a, value);
  }
  expect(result_with(b, a, 0, 1) == 1,
         "weft_restore_with(buffer, 0) does not give 1 when the upper half of the argument's "
         "register is not zero: an int is only the lower 32 bits, and the others must not count");
}

CHECK("weft_restore_with restores all that weft_restore does") {
  a.upper_half = b.upper_half = c.upper_half = 0x77;
  save(a);
  save(b);
  restore_with(c, a, 7);
  restore_with(a, b, 0);
  start_by_hand("weft_restore_with", weft_restore_with);
}

CHECK("one restore leaves nothing for the next") {
  save(a);
  restore_with(b, a, 7);
  go_back(b, a, "weft_restore", weft_restore, 99);
  expect(result() == 1,
         "after a weft_restore_with, weft_restore makes the save return %d: it must always give 1, "
         "with nothing kept from an earlier call",
         result());
  restore_with(b, a, 0);
}
