// The copies are kept in a table of vectors, not in `thread.saved`.
#include <map>

std::map<ThreadId, std::vector<std::byte>> copies;

void copy_out(SharedThread& thread) {
  std::byte* bottom = static_cast<std::byte*>(thread.context.stack_pointer);
  copies[thread.id].assign(bottom, thread.stack->high);
}

void copy_in(SharedThread& thread) {
  const std::vector<std::byte>& copy = copies[thread.id];
  std::memcpy(thread.context.stack_pointer, copy.data(), copy.size());
}

void replace_occupant(SharedThread& next) {
  SharedThread* old = next.home().occupant;
  const bool is_new = next.context.stack_pointer == nullptr;
  if (old != nullptr) evict(*old);
  is_new ? make_first_frame(next) : copy_in(next);
  next.home().occupant = &next;
}
