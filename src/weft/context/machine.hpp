/// @file
/// All that C++ needs to know about the processor. It mirrors the files in asm/.
#pragma once

#include <cstdint>

extern "C" {
/// Saves the running thread's registers on its stack and its stack pointer in `*from`, then does
/// the reverse with `*to`. Returns when some thread switches back.
void weft_switch(void** from, void** to);
/// Where a new thread begins. Not for calling.
void weft_thread_start();
}

namespace weft {

/// A place in the program's code. Blocking calls take one, so that a trace can say where a thread
/// waited; leave it at its default.
using Site = const void*;

#if defined(__x86_64__)

/// Rounding, and the other settings for floating point.
struct FloatMode {
  std::uint32_t mxcsr;
  std::uint16_t x87;
};

inline void store_float_mode(FloatMode& mode) {
  asm volatile("stmxcsr %0; fnstcw %1" : "=m"(mode.mxcsr), "=m"(mode.x87));
}

/// What weft_switch leaves on a stack, lowest address first.
struct SavedFrame {
  FloatMode float_mode;
  std::uintptr_t r15, r14;
  void* argument;           ///< r13
  void (*function)(void*);  ///< r12
  std::uintptr_t rbx;
  const void* frame_pointer;  ///< rbp
  void (*return_address)();
};
static_assert(sizeof(SavedFrame) == 64);

/// As a default argument: the caller's own place.
[[gnu::always_inline]] inline Site here() {
  Site site = nullptr;
  asm volatile("lea 0(%%rip), %0" : "=r"(site));
  return site;
}

#elif defined(__aarch64__)

struct FloatMode {
  std::uint64_t fpcr;
};

inline void store_float_mode(FloatMode& mode) { asm volatile("mrs %0, fpcr" : "=r"(mode.fpcr)); }

struct SavedFrame {
  FloatMode float_mode;
  std::uintptr_t unused;
  std::uint64_t d8_to_d15[8];
  void (*function)(void*);  ///< x19
  void* argument;           ///< x20
  std::uintptr_t x21_to_x28[8];
  const void* frame_pointer;  ///< x29
  void (*return_address)();   ///< x30
};
static_assert(sizeof(SavedFrame) == 176);

[[gnu::always_inline]] inline Site here() {
  Site site = nullptr;
  asm volatile("adr %0, . + 4" : "=r"(site));
  return site;
}

#else
#error "Weft runs on x86-64 and aarch64"
#endif

}  // namespace weft
