/// @file
/// A context is a stack that can be switched to. This file makes one, and switches.
#pragma once

#include <cxxabi.h>

#include <cerrno>
#include <cstddef>
#include <new>
#include <utility>

#include <weft/context/machine.hpp>

namespace weft {

struct Context {
  void* stack_pointer = nullptr;  ///< Points at a SavedFrame while the context is not running.
  int error_number = 0;           ///< Its errno, meanwhile.
};

/// The C++ runtime's record of exceptions in flight, as the Itanium C++ ABI lays it out.
struct ExceptionState {
  void* caught;
  unsigned uncaught;
};

/// The C and C++ runtimes keep one errno and one ExceptionState for each OS thread. Asking where
/// costs a call, so the answer is kept.
struct RuntimeState {
  int* error_number = nullptr;
  ExceptionState* exceptions = nullptr;

  static RuntimeState locate() {
    return {&errno, reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals())};
  }
};

/// Where a walk along the frame pointers ends: no caller's frame, and no return address.
inline constexpr const void* outermost_frame[2] = {};

/// Lays out a first frame just below `top`, as if the thread had called weft_switch already.
/// Switching to it calls `function(argument)`, which must never return. `top` must be a multiple
/// of 16. It starts with the caller's rounding mode, as a POSIX thread does.
inline Context make_context(std::byte* top, void (*function)(void*), void* argument) {
  auto* frame = new (top - sizeof(SavedFrame)) SavedFrame{};
  store_float_mode(frame->float_mode);
  frame->function = function;
  frame->argument = argument;
  frame->frame_pointer = outermost_frame;
  frame->return_address = weft_thread_start;
  return {frame, 0};
}

/// A thread that stops inside `catch`, or while unwinding, takes its exceptions with it.
[[gnu::cold, gnu::noinline]] inline void switch_with_exceptions(Context& from, Context& to,
                                                                ExceptionState& exceptions) {
  const ExceptionState mine = std::exchange(exceptions, {});
  weft_switch(&from.stack_pointer, &to.stack_pointer);
  exceptions = mine;
}

/// Stops running `from` and runs `to`, each with its own errno. Nothing is left to do afterwards,
/// so an optimising compiler can jump to weft_switch and have it return straight to our caller.
[[gnu::always_inline]] inline void switch_context(Context& from, Context& to,
                                                  const RuntimeState& runtime) {
  from.error_number = *runtime.error_number;
  *runtime.error_number = to.error_number;
  if (runtime.exceptions->caught || runtime.exceptions->uncaught != 0) [[unlikely]] {
    return switch_with_exceptions(from, to, *runtime.exceptions);
  }
  weft_switch(&from.stack_pointer, &to.stack_pointer);
}

}  // namespace weft
