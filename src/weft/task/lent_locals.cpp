#include <weft/task/lent_locals.hpp>

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <weft/inspect/checkers.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/stack/guard.hpp>

namespace weft {
namespace {

std::uintptr_t word_at(const void* closure, std::size_t index) {
  std::uintptr_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(closure) + index * sizeof word, sizeof word);
  checkers::may_be_padding(std::as_writable_bytes(std::span(&word, 1)));
  return word;
}

void refuse_if_local(std::uintptr_t word) {
  const Stack& stack = *this_thread().stack;
  if (word < trace::address(stack.low) || word >= trace::address(stack.high)) return;
  blame(
      "is on a shared stack, and gives a new thread a reference to one of its locals, which "
      "move away when it stops; capture by value, or keep them on the heap");
}

// The same, and returns whether it may be a reference to something else.
bool points_elsewhere(std::uintptr_t word) {
  refuse_if_local(word);
  const KeepErrno keep;
  return syscall(SYS_msync, word & ~(page_size() - 1), 1, MS_ASYNC) == 0;  // is it mapped?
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
  const std::size_t words = size / sizeof(void*);
  if (words <= 8) {
    for (std::size_t index = 0; index < words; ++index) refuse_if_local(word_at(closure, index));
    return;
  }
  std::size_t front = 0, back = words - 1;
  while (front < words && points_elsewhere(word_at(closure, front))) ++front;
  if (front > 0 || points_elsewhere(word_at(closure, 1))) return;  // a number may come first
  while (back > 0 && points_elsewhere(word_at(closure, back))) --back;
}

// A std::function begins with a small closure, or else with the address of a large one, which
// differs in a copy. It does not say how large, so that is read in a way that cannot fault.
void search_wrapped_closure(const void* wrapper, const void* its_copy) {
  if (word_at(wrapper, 0) == word_at(its_copy, 0)) return search_closure(wrapper, 16);
  std::array<std::uintptr_t, 32> words{};
  const iovec to = {words.data(), sizeof words};
  const iovec from = {*static_cast<void* const*>(wrapper), sizeof words};
  process_vm_readv(getpid(), &to, 1, &from, 1, 0);
  std::ignore = std::ranges::all_of(words, points_elsewhere);
}

}  // namespace weft
