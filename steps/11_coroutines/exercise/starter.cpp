// Takes the place of two functions in src/weft/coro/shared_stacks.cpp.
//
// A stopped thread uses its stack from `thread.context.stack_pointer` up to `thread.stack->high`.
// `thread.saved` is its buffer, null at first, and `thread.capacity` is the size of that.
// resize_buffer(thread, size) replaces it with an empty one.

// Moves a thread's frames off its stack.
void copy_out(SharedThread& thread) {
  // TODO: find the bytes that are in use, and keep a copy of them.
  const std::size_t size = 0;
  trace::record(trace::Kind::copy_out, thread.id, trace::address(thread.stack->low), size);
}

// Puts them back.
void copy_in(SharedThread& thread) {
  // TODO
  const std::size_t size = 0;
  trace::record(trace::Kind::copy_in, thread.id, trace::address(thread.stack->low), size);
}
