"""Wrong edits of answers/13.cpp. The wrong answers are model-written."""

QUICK = 0

MISTAKES = [
    ("uses `result` although it is null", "if (result != nullptr) ", ""),
    ("0 means the default", "if (stack_size != 0) ", ""),
    ("joinable = 2", "joinable != 0", "joinable == 1"),
    ("st_thread_create fails without setting errno", "errno = made.error().code;", ""),
    ("must return -1", "return fail(joined.error().code)", "return joined.error().code"),
    ("a null `start` is accepted", "if (start == nullptr) return fail(EINVAL), nullptr;", ""),
    ("a null `start` must set errno", "fail(EINVAL), ", ""),
    ("-1 bytes must be refused", "stack_size != 0", "stack_size > 0"),
    ("is not stored in *result", "(result != nullptr)", "(result && *joined)"),
    ("the kernel's own reason", "joined.error().code", "EINVAL"),
    ("with another size", "Options options;", "static Options options;"),
    ("stays a zombie", "= join(from_c(thread),", "= wait_for_end(from_c(thread), true,"),
    ("joinable = 2 makes a coroutine", "joinable != 0 ? Role::joinable : Role::detached",
     "static_cast<Role>(joinable)"),
    ("freed twice", "  return 0;", "  reap(from_c(thread)); return 0;"),
    ("`result` itself that may be null", "(result != nullptr)", "(*result != nullptr)"),
    ("after an interrupt", "join(from_c(thread), WEFT_CALLER);",
     "wait_for_end(from_c(thread), false, WEFT_CALLER); if (joined) reap(from_c(thread));"),
    ("a null `arg`", "start == nullptr", "!start || !arg"),
    ("whether or not the result is wanted", "  if (!joined)",
     "  if (!result) return 0;\n  if (!joined)"),
    ("its own `joinable` alone",
     "const Role role = joinable != 0 ? Role::joinable : Role::detached;",
     "static Role role = Role::detached; if (joinable) role = Role::joinable;"),
    ("gets more than the kernel gives", "stack_size != 0)",
     "stack_size < 0 || stack_size > 1 << 17)"),
    ("a detached thread does not get", "create_thread(start, arg,",
     "create_thread(start, joinable ? arg : nullptr,"),
    ("with a null `result`, a join that is interrupted", "join(from_c(thread), WEFT_CALLER);",
     "wait_for_end(from_c(thread), result, WEFT_CALLER); if (joined) reap(from_c(thread));"),
    ("the join of a thread that has ended", "  const Result<void*> joined",
     "  if (!result && from_c(thread).state == State::zombie) return 0;\n"
     "  const Result<void*> joined"),
]
