// Takes the place of two functions in src/weft/compat/st_threads.cpp. They translate, and no more.
//
//   create_thread(start, arg, role, options, WEFT_CALLER)   gives a Result<Thread*>
//   join(thread, WEFT_CALLER)                               gives a Result<void*>
//   to_c(result)                                            0, or -1 with errno set
//   handle_of(thread), from_c(handle)                       between Thread and st_thread_t

// A stack_size of 0 means the default. On failure: null, with errno set.
st_thread_t st_thread_create(void* (*start)(void*), void* arg, int joinable, int stack_size) {
  // TODO
  return nullptr;
}

// Stores what the thread returned in *result, unless that is null. 0, or -1 with errno set.
int st_thread_join(st_thread_t thread, void** result) {
  // TODO
  return -1;
}
