/// @file
/// A thread's birth and end.
#pragma once

#include <weft/sched/scheduler.hpp>

namespace weft {

/// Makes a thread that will call `entry(argument)`. It joins the back of the run queue, and the
/// caller goes on running. Fails as acquire_stack does.
Result<Thread*> create_thread(void* (*entry)(void*), void* argument,
                              std::size_t stack_size = default_stack_size, Site site = here());

/// The two halves of create_thread, for a caller with something to do in between. The first makes
/// the record and the first frame. The second gives it an id; `flags` is only for the trace.
Result<Thread*> make_thread(void* (*entry)(void*), void* argument, std::size_t stack_size);
void admit(Thread& thread, Site site, unsigned flags = 0);

/// The first C++ function on every new stack. Its argument is the Thread.
[[noreturn]] void thread_main(void* thread);

/// Ends the running thread, as returning from its function does, but without unwinding its stack.
/// The primordial thread may call this too; the program then exits with 0 after its last thread.
[[noreturn]] void exit_thread(void* result = nullptr);

/// Ends a thread that is not running, where it stands, and takes it out of every list.
void withdraw(Thread& thread);

/// withdraw, and then frees it.
void reap(Thread& thread);

}  // namespace weft
