// A copied buffer may have stale addresses in it, and a correct program must not be stopped for
// those. So where a closure has room for a buffer, only words that cannot well be part of one
// count.
#include <weft/task/lent_locals.hpp>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <string>
#include <tuple>

#include <weft/inspect/checkers.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/stack/guard.hpp>

namespace weft {
namespace {

using Word = std::uintptr_t;
using Words = std::array<Word, 16>;

// The start of a closure. It may be shorter than that, so this reads in a way that cannot fault.
Words peek(const void* closure) {
  Words words{};
  const int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  std::ignore =
      pread(memory, words.data(), sizeof words, static_cast<off_t>(trace::address(closure)));
  close(memory);
  return words;
}

Word word_at(const void* closure, std::size_t index) {
  Word word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(closure) + index * sizeof word, sizeof word);
  checkers::may_be_padding(std::as_writable_bytes(std::span(&word, 1)));
  return word;
}

[[gnu::noinline]] void refuse_if_local(Word word) {
  const Word deepest = trace::address(__builtin_frame_address(0));
  if (word < deepest || word >= trace::address(this_thread().stack->high)) return;
  blame(
      "is on a shared stack, and gives a new thread a reference to one of its locals, which "
      "move away when it stops; capture by value, or keep them on the heap");
}

bool is_address(Word word) {
  unsigned char in_memory = 0;
  return syscall(SYS_mincore, word & ~(page_size() - 1), 1, &in_memory) == 0;  // if it is mapped
}

// It begins with one of modest size, and not with text.
bool is_number(Word word) { return (word & 0xfff00000) == 0; }

// A std::string has the address of its letters, and its size. Then come those letters if they are
// few, or else its capacity.
constexpr std::size_t string_words = sizeof(std::string) / sizeof(Word);
bool begins_string(const Words& words, std::size_t index, const void* closure) {
  if (index + string_words > words.size()) return false;
  const Word size = words[index + 1], capacity = words[index + 2];
  if (words[index] == trace::address(closure) + (index + 2) * sizeof(Word)) return true;
  return size >= 16 && size <= capacity && capacity < 1 << 20 && is_address(words[index]);
}

// Passes over numbers, strings and containers. What it owns, and its padding, differ in a `copy`.
void search_captures(const void* closure, const void* copy, std::size_t most) {
  const Words words = peek(closure), copies = peek(copy);
  bool has_reference = false;
  for (std::size_t index = 0; index < most; ++index) {
    const Word word = words[index];
    const bool is_same = word == copies[index];
    if (is_same) refuse_if_local(word);
    if (begins_string(words, index, closure)) {
      index += string_words - 1;
    } else if (!is_same || is_number(word)) {
      if (has_reference) return;
    } else if (is_address(word)) {
      has_reference = closure != copy;
    } else {
      return;
    }
  }
}

}  // namespace

[[gnu::noinline]] bool prepare_to_search(std::span<std::byte> room) {
  if (!frames_of(this_thread()).on_shared_stack) return false;
  explicit_bzero(room.data(), room.size());
  return true;
}

void search_closure(const void* closure, std::size_t size, bool is_plain) {
  const KeepErrno keep;
  const std::size_t words = size / sizeof(Word);
  std::size_t addresses = 0;
  while (words > 8 && addresses < words && is_address(word_at(closure, addresses))) ++addresses;
  if (words <= 8 || addresses == words) {
    for (std::size_t index = 0; index < words; ++index) refuse_if_local(word_at(closure, index));
  } else if (!is_plain && words <= 16) {
    search_captures(closure, closure, words);
  } else if (addresses > 0) {
    refuse_if_local(word_at(closure, 0));
  } else if (!is_number(word_at(closure, 0))) {
    refuse_if_local(word_at(closure, words - 1));  // text comes first, so the references follow it
  }
}

// A std::function begins with a small closure, or else with the address of a large one.
void search_wrapped_closure(const void* wrapper, const void* its_copy) {
  if (word_at(wrapper, 0) == word_at(its_copy, 0)) return search_closure(wrapper, 16, true);
  const KeepErrno keep;
  search_captures(*static_cast<void* const*>(wrapper), *static_cast<void* const*>(its_copy), 16);
}

}  // namespace weft
