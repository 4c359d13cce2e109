// Takes the place of two functions in src/weft/compat/st_threads.cpp. README.md has the contract.
//
// Finding the kernel's side is part of the job. It is declared in src/weft/task/create.hpp and
// src/weft/sync/join.hpp: read the parameters and comments, and skip the bodies. Where a function
// takes a Site, pass WEFT_CALLER. You can call the lesson's fail, to_c, from_c and handle_of.

st_thread_t st_thread_create(void* (*start)(void*), void* arg, int joinable, int stack_size) {
  // TODO
  return nullptr;
}

int st_thread_join(st_thread_t thread, void** result) {
  // TODO
  return -1;
}
