/// @file
/// A context is a stack that can be switched to. This file makes one, and switches.
#pragma once

#include <cxxabi.h>

#include <cerrno>
#include <cstddef>
#include <new>

#include <weft/context/machine.hpp>

namespace weft {

struct Context {
  void* stack_pointer = nullptr;  ///< Points at a SavedFrame while the context is not running.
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

  /// What a new thread starts with.
  void clear() const {
    *error_number = 0;
    *exceptions = {};
  }
};

/// Lays out a first frame just below `top`, as if the thread had called weft_switch already.
/// Switching to it calls `function(argument)`, which must never return. `top` must be a multiple
/// of 16.
inline Context make_context(std::byte* top, void (*function)(void*), void* argument,
                            FloatMode float_mode) {
  auto* frame = new (top - sizeof(SavedFrame)) SavedFrame{};
  frame->float_mode = float_mode;
  frame->function = function;
  frame->argument = argument;
  frame->return_address = weft_thread_start;
  return {frame};
}

/// Stops running `from` and runs `to`. The copies below wait on this thread's own stack while
/// others run, which gives every thread its own errno and its own exceptions.
[[gnu::always_inline]] inline void switch_context(Context& from, Context& to,
                                                  const RuntimeState& runtime) {
  const int error_number = *runtime.error_number;
  const ExceptionState exceptions = *runtime.exceptions;
  weft_switch(&from.stack_pointer, &to.stack_pointer);
  *runtime.error_number = error_number;
  *runtime.exceptions = exceptions;
}

}  // namespace weft
