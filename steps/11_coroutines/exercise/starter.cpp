// Takes the place of three functions in src/weft/coro/shared_stacks.cpp. README.md has the
// contract.
//
//   thread.context.stack_pointer    a void*; null until it has a first frame
//   thread.stack->high              a std::byte*, just above the top of its stack
//   thread.saved, thread.capacity   its buffer, null at first, and the size of that
//   resize_buffer(thread, size)     replaces the buffer with an empty one of that size
//   thread.home().occupant          a SharedThread*: whose frames are on its stack, or null
//   evict(thread)                   calls your copy_out, unless the thread has ended, and leaves
//                                   its stack with no occupant
//   make_first_frame(thread)        writes one at the top of its stack

// Keeps a copy of a stopped thread's frames.
void copy_out(SharedThread& thread) {
  const std::size_t size = 0;  // TODO; the next line only draws it in the timeline
  trace::record(trace::Kind::copy_out, thread.id, trace::address(thread.stack->low), size);
}

// Puts them back.
void copy_in(SharedThread& thread) {
  const std::size_t size = 0;  // TODO
  trace::record(trace::Kind::copy_in, thread.id, trace::address(thread.stack->low), size);
}

// Makes `next` the occupant of its stack. The caller is running on some other stack.
void replace_occupant(SharedThread& next) {
  // TODO
}
