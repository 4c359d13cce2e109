/// @file
/// Keeps AddressSanitizer and valgrind informed. They assume one stack for each OS thread, and
/// would otherwise report errors that are not there. Without them these calls do nothing.
#pragma once

#include <cstddef>
#include <span>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::checkers {

using Memory = std::span<std::byte>;

/// True if the program runs with AddressSanitizer, however Weft itself was built.
bool sanitizing();
bool under_valgrind();
/// Either of those.
extern bool at_work;

/// Before and after each switch, if sanitizing. `state` is the sanitizer's own, kept for it while
/// the thread is stopped; it is null for a thread that is ending or has just begun.
void start_switch(void** state, Memory next_stack);
void finish_switch(void* state);

/// The memory is, or stops being, a stack.
unsigned add_stack(Memory stack);
void remove_stack(unsigned id, Memory stack);

/// The frames that were in this memory are gone or about to be copied; it is plain bytes now.
void forget_frames(Memory memory);
/// As forget_frames, before other frames are copied in.
void expect_frames(Memory memory);

/// These bytes are looked at on purpose, though they may never have been set.
void may_be_padding(Memory memory);

/// Pointers in this memory keep their targets from being reported as leaks.
void add_root(Memory memory);
/// The same for locals that the sanitizer has moved off a stopped thread's stack, to catch their
/// use after a return. Its `frames` point to them.
void add_moved_locals(void* state, Memory frames);

}  // namespace weft::checkers
#pragma GCC visibility pop
