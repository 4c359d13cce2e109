#include <weft/task/lent_locals.hpp>

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <weft/inspect/checkers.hpp>
#include <weft/inspect/kinds.hpp>

namespace weft {
namespace {

std::uintptr_t word_at(const void* closure, std::size_t index) {
  std::uintptr_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(closure) + index * sizeof word, sizeof word);
  checkers::may_be_padding(std::as_writable_bytes(std::span(&word, 1)));
  return word;
}

bool is_address(std::uintptr_t word) { return word >= 1 << 16 && word >> 48 == 0; }

// Returns whether it may be a reference to something else.
bool refuse_if_local(std::uintptr_t word) {
  const Stack& stack = *this_thread().stack;
  if (word < trace::address(stack.low) || word >= trace::address(stack.high)) {
    return is_address(word);
  }
  blame(
      "is on a shared stack, and gives a new thread a reference to one of its locals, which "
      "move away when it stops; capture by value, or keep them on the heap");
}

}  // namespace

[[gnu::noinline]] bool prepare_to_search(std::span<std::byte> room) {
  if (!frames_of(this_thread()).on_shared_stack) return false;
  explicit_bzero(room.data(), room.size());
  return true;
}

// A large closure may hold a copy of a buffer, with stale addresses in it. So there only the
// addresses that it begins with count, or if the buffer comes first, those that it ends with.
void search_closure(const void* closure, std::size_t size) {
  constexpr std::size_t few = 8;
  const std::size_t words = size / sizeof(void*);
  std::size_t front = 0;
  while (front < words && (refuse_if_local(word_at(closure, front)) || words <= few)) ++front;
  if (front > 0 || words == 0) return;
  if (refuse_if_local(word_at(closure, 1))) return;  // a number, and then the references
  for (std::size_t back = words - 1; back > 0 && refuse_if_local(word_at(closure, back));) --back;
}

// A std::function begins with a small closure, or else with the address of a large one, which
// differs in a copy. It does not say how large, so that is read in a way that cannot fault.
void search_wrapped_closure(const void* wrapper, const void* its_copy) {
  if (word_at(wrapper, 0) == word_at(its_copy, 0)) return search_closure(wrapper, 16);
  std::array<std::uintptr_t, 32> words{};
  const iovec to = {words.data(), sizeof words};
  const iovec from = {*static_cast<void* const*>(wrapper), sizeof words};
  process_vm_readv(getpid(), &to, 1, &from, 1, 0);
  std::ignore = std::ranges::all_of(words, refuse_if_local);
}

}  // namespace weft
