// For checks of assembly. A probe calls a function with every preserved register set to a known
// value, on a stack of our choice, and records what comes out. It needs nothing to be preserved.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iterator>

#include <check.hpp>

struct Registers {
  std::uintptr_t stack_pointer;
  std::uintptr_t call_site;  // which probe it came out in
  std::uintptr_t result;
  std::uintptr_t values[19];
};

extern "C" {
[[gnu::used]] inline Registers probe_in, probe_out, probe_kept;
// The same code three times, so that each has its own return address.
using Probe = void(void* first, void* second, const void* function);
Probe probe_0, probe_1, probe_2;
extern const char after_probe_0[], after_probe_1[], after_probe_2[];  // those addresses
}

#if defined(__x86_64__)

inline constexpr const char* register_names[] = {"rbx", "rbp", "r12", "r13", "r14", "r15"};

asm(R"(
        .pushsection .text
.macro  each_register verb, base
        .set    place, 24
        .irp    name, rbx, rbp, r12, r13, r14, r15
        .ifc    \verb, load
        mov     \base + place(%rip), %\name
        .else
        mov     %\name, \base + place(%rip)
        .endif
        .set    place, place + 8
        .endr
.endm
        .irp    site, 0, 1, 2
        .globl  probe_\site
probe_\site:
        each_register store, probe_kept
        mov     %rsp, probe_kept(%rip)
        each_register load, probe_in
        mov     probe_in(%rip), %rsp
        mov     $-1, %rax
        call    *%rdx
        .globl  after_probe_\site
after_probe_\site:
        mov     %rsp, probe_out(%rip)
        movq    $\site, probe_out + 8(%rip)
        mov     %rax, probe_out + 16(%rip)
        each_register store, probe_out
        each_register load, probe_kept
        mov     probe_kept(%rip), %rsp
        ret
        .endr
        .popsection
)");

#elif defined(__aarch64__)

inline constexpr const char* register_names[] = {"x19", "x20", "x21", "x22", "x23", "x24", "x25",
                                                 "x26", "x27", "x28", "x29", "d8",  "d9",  "d10",
                                                 "d11", "d12", "d13", "d14", "d15"};

asm(R"(
        .pushsection .text
.macro  these_registers verb, names:vararg
        .irp    name, \names
        \verb   \name, [x9, place]
        .set    place, place + 8
        .endr
.endm
.macro  each_register verb, base
        adrp    x9, \base
        add     x9, x9, :lo12:\base
        .set    place, 24
        these_registers \verb, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29
        these_registers \verb, d8, d9, d10, d11, d12, d13, d14, d15
.endm
        .p2align 2
        .irp    site, 0, 1, 2
        .globl  probe_\site
probe_\site:
        each_register str, probe_kept
        mov     x10, sp
        stp     x10, x30, [x9]
        each_register ldr, probe_in
        ldr     x10, [x9]
        mov     sp, x10
        blr     x2
        .globl  after_probe_\site
after_probe_\site:
        each_register str, probe_out
        mov     x10, sp
        mov     x11, \site
        stp     x10, x11, [x9]
        str     x0, [x9, 16]
        each_register ldr, probe_kept
        ldp     x10, x30, [x9]
        mov     sp, x10
        ret
        .endr
        .popsection
)");

#endif

namespace check {

inline constexpr int register_count = std::size(register_names);
inline constexpr std::uintptr_t untouched = 0x5a4;

/// Memory around one address, so that a stack pointer which strays from it can be recognised.
struct Area {
  static constexpr int half = 512;
  Area() { std::ranges::fill(words, untouched); }
  std::uintptr_t* middle() { return words + half; }
  [[nodiscard]] bool holds(const void* place) const { return place >= words && place < this + 1; }
  /// Whether all from `skip` words above the middle is as it was at first.
  bool is_untouched_from(int skip) {
    return std::count(middle() + skip, middle() + half, untouched) == half - skip;
  }
  alignas(16) std::uintptr_t words[2 * half];
};

/// A crash skips the end of the probe, so this does its work. It leaves out aarch64's d8 to d15.
inline void record_registers(const Crash& crash) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(crash.context)->uc_mcontext;
  probe_out = {};
#if defined(__x86_64__)
  constexpr int numbers[] = {REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14, REG_R15};
  for (int i = 0; i < register_count; ++i) probe_out.values[i] = machine.gregs[numbers[i]];
#else
  std::copy(machine.regs + 19, machine.regs + 30, probe_out.values);
#endif
}

/// A pretended thread, number 0, 1 or 2: a stack, register values, and a place to be saved.
struct Subject {
  explicit Subject(int number) : number(number) {}

  /// Small at first, so that jumping to one is a clean crash.
  [[nodiscard]] std::uintptr_t value(int index) const {
    return (upper_half << 32) + 0x100 * (number + 1) + 4 * index;
  }

  /// The name of the register in which it has this value, or null.
  [[nodiscard]] const char* register_with(std::uintptr_t wanted) const {
    for (int i = 0; i < register_count; ++i) {
      if (value(i) == wanted) return register_names[i];
    }
    return nullptr;
  }

  [[nodiscard]] std::uintptr_t return_address() const {
    const char* const addresses[] = {after_probe_0, after_probe_1, after_probe_2};
    return reinterpret_cast<std::uintptr_t>(addresses[number]);
  }

  /// This thread calls `function(first, second)`. Null unless that crashes.
  template <class Function>
  const Crash* call(Function* function, void* first, void* second = nullptr) {
    static Probe* probe;
    static void* arguments[3];
    probe = number == 0 ? probe_0 : number == 1 ? probe_1 : probe_2;
    arguments[0] = first;
    arguments[1] = second;
    arguments[2] = reinterpret_cast<void*>(function);
    probe_in.stack_pointer = reinterpret_cast<std::uintptr_t>(stack.middle());
    for (int i = 0; i < register_count; ++i) probe_in.values[i] = value(i);
    const Crash* crash = crash_of([] { probe(arguments[0], arguments[1], arguments[2]); });
    if (crash) record_registers(*crash);
    return crash;
  }

  int number;
  std::uintptr_t upper_half = 0;
  Area stack, record;
};

/// Where the stack pointer was when a call came back or crashed.
inline const char* stack_pointer_after(const Crash* crash) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared
  const auto* returned = reinterpret_cast<const void*>(probe_out.stack_pointer);
  return static_cast<const char*>(crash ? crash->stack_pointer : returned);
}

/// Whether the crash was in the function itself, and not at some place that it jumped to.
template <class Function>
bool crashed_in(const Crash* crash, Function* function) {
  const auto* start = reinterpret_cast<const char*>(function);
  return crash && crash->program_counter >= start && crash->program_counter < start + 512;
}

/// In x86-64 assembly, a number with no $ is an address. Call this first: after such a crash the
/// function's work is half done, and the other diagnoses would blame what it never reached.
template <class Function>
void check_constants([[maybe_unused]] const Crash* crash, [[maybe_unused]] Function* function) {
#if defined(__x86_64__)
  constexpr std::uintptr_t lowest_register_value = 0x100;  // see Subject::value
  if (!crashed_in(crash, function)) return;
  const std::uintptr_t address = crash->unmapped_address.value_or(lowest_register_value);
  if (address >= lowest_register_value) return;
  // An instruction that names an address with no register has these bytes, after up to four others.
  const unsigned char absolute[] = {0x25, static_cast<unsigned char>(address), 0, 0, 0};
  const auto* code = static_cast<const unsigned char*>(crash->program_counter);
  if (std::search(code, code + 9, absolute, std::end(absolute)) == code + 9) return;
  point_at(*crash);
  fail("it crashes on address %zu: is a $ missing? $%zu is a number, but %zu is the memory there",
       address, address, address);
#endif
}

/// The last call, of `function`, went in as `from`, and must have come out with the registers of
/// `to`.
inline void check_registers(const Subject& from, const Subject& to,
                            const char* function = "the switch") {
  for (int i = 0; i < register_count; ++i) {
    expect(&from == &to || probe_out.values[i] != from.value(i),
           "%s is not restored: after %s it still has the old thread's value. Every callee-saved "
           "register must be loaded from where the resumed thread saved it",
           register_names[i], function);
  }
  for (int i = 0; i < register_count; ++i) {
    const std::uintptr_t got = probe_out.values[i];
    if (got == to.value(i)) continue;
    if (const char* other = to.register_with(got)) {
      fail(
          "after %s, %s comes back with the value of %s: restore each from where it was saved, "
          "which on a stack means in the reverse order",
          function, register_names[i], other);
    }
    expect(static_cast<std::uint32_t>(got) != static_cast<std::uint32_t>(to.value(i)),
           "after %s, only the lower 32 bits of %s come back: save and restore it under its 64-bit "
           "name",
           function, register_names[i]);
    expect(got != untouched,
           "%s loads %s from a place where nothing was saved: it must use the very slot that it "
           "was stored in",
           function, register_names[i]);
    fail(
        "%s is destroyed by %s: it comes back as %#zx. It must be loaded from its own slot, and "
        "not be used for anything after that",
        register_names[i], function, got);
  }
}

}  // namespace check
