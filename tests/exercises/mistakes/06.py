"""Wrong edits of answers/06.cpp. The wrong answers are model-written."""

QUICK = 2

FREE_EARLIER = "free_ended_thread();  // whoever ended before"
FREE_IN_MAKE = "if (scheduler.ended) free_ended_thread();"

MISTAKES = [
    ("while it was still standing on it", "scheduler.ended = &self;", "self.dispose(self);"),
    ("is still State::running", "self.state = State::zombie;", ""),
    ("the first was not freed", FREE_EARLIER, ""),
    ("the first was not freed", FREE_EARLIER, "", "schedule();",
     "free_ended_thread(); schedule();"),
    ("make_thread does not free the ended thread", FREE_IN_MAKE, ""),
    ("too late to use its stack", FREE_IN_MAKE, "", "Stack* stack =",
     "free_ended_thread(); Stack* stack ="),
    ("without its attachments", FREE_IN_MAKE,
     "if (scheduler.ended) give_back(*std::exchange(scheduler.ended, nullptr));"),
    ("will overwrite it", "make_context(place,", "make_context(stack->high,",
     "  thread->stack = stack;\n", "", "  return thread;", "thread->stack = stack; return thread;"),
    ("will overwrite it", "make_context(place,", "make_context(stack->high,"),
    ("misaligned by 8", "make_context(place,", "make_context(place - 8,"),
    ("not on the thread's stack", "new (place) Thread", "new Thread"),
    ("must get its starting value", "new (place) Thread", "reinterpret_cast<Thread*>(place)"),
    ("does not pass the record", "thread_main, thread)", "thread_main, argument)"),
    ("must reach acquire_stack", "acquire_stack(stack_size)",
     "acquire_stack(default_stack_size)"),
    ("does not start the scheduler", "  this_thread();\n", ""),
    ("`detour` is not the scheduler's", "thread->detour = scheduler.detour;", ""),
    ("`scheduler_id` is not", "thread->scheduler_id = scheduler.id;", ""),
    ("`dispose` is not set", "thread->dispose = give_back;", ""),
    ("make_thread uses the stack all the same", "if (!got) return got.error();", ""),
    ("create_thread uses the thread all the same", "if (!made) return made.error();", ""),
    ("the new thread has no id", "admit(**made, site);", ""),
    ("went to the front of the run queue", "make_runnable(**made)", "run_next(**made)"),
    ("ran the thread at once", "return made;", "yield(); return made;"),
    ("still in scheduler.all", "if (!self.kept) scheduler.all.remove(self);", ""),
    ("a kept thread is left in scheduler.ended", "if (!self.kept) scheduler.ended",
     "scheduler.ended"),
    ("before the other threads had run", "schedule();", "if (self.id != 1) schedule();"),
    ("must call end_program", "end_program();", "std::abort();"),
    ("runnable again, as after a yield", "schedule();", "yield();"),
    ("must call free_ended_thread before that", FREE_EARLIER, "", "scheduler.ended = &self;",
     "scheduler.ended = &self, free_ended_thread();"),
    ("into its guard", "stack->high - (sizeof(Thread) + 15) / 16 * 16", "stack->low"),
    ("ends the whole program", "  schedule();\n", ""),
    ("marks the thread as `kept`", "thread->stack = stack;",
     "thread->stack = stack; thread->kept = true;"),
    ("ENOMEM, but make_thread returns EINVAL", "return got.error();", "return Error{EINVAL};"),
    ("does not hold just the others", "all.remove(self)", "all.remove(*scheduler.all.last)"),
    ("ended before without its attachments", FREE_EARLIER,
     "if (scheduler.ended) give_back(*std::exchange(scheduler.ended, nullptr));"),
    ("when nobody is runnable", "  schedule();", "if (!scheduler.run_queue.empty()) schedule();"),
]

# Edits that leave it right.
VARIANTS = [("acquire_stack(stack_size)", "acquire_stack(stack_size + sizeof(Thread))")]
