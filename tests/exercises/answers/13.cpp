// errno is set by hand.
st_thread_t st_thread_create(void* (*start)(void*), void* arg, int joinable, int stack_size) {
  if (start == nullptr) return fail(EINVAL), nullptr;
  Options options;
  if (stack_size != 0) options.stack_size = stack_size;
  const Role role = joinable != 0 ? Role::joinable : Role::detached;
  const Result<Thread*> made = create_thread(start, arg, role, options, WEFT_CALLER);
  if (made) return handle_of(*made);
  errno = made.error().code;
  return nullptr;
}

int st_thread_join(st_thread_t thread, void** result) {
  const Result<void*> joined = join(from_c(thread), WEFT_CALLER);
  if (!joined) return fail(joined.error().code);
  if (result != nullptr) *result = *joined;
  return 0;
}
