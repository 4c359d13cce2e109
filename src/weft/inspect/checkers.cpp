#include <weft/inspect/checkers.hpp>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_STACK_REGISTER(low, high) ((void)(low), 0)
#define VALGRIND_STACK_DEREGISTER(id) (void)(id)
#define VALGRIND_MAKE_MEM_UNDEFINED(start, size) (void)(start)
#define VALGRIND_MAKE_MEM_DEFINED(start, size) (void)(start)
#endif

// Weak, so each is null unless the program is linked with the sanitizer.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
[[gnu::weak]] void* __asan_addr_is_in_fake_stack(void*, void*, void**, void**);
[[gnu::weak]] void __lsan_register_root_region(const void*, std::size_t);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace weft::checkers {

bool sanitizing() { return __sanitizer_start_switch_fiber != nullptr; }
bool under_valgrind() { return RUNNING_ON_VALGRIND != 0; }

bool at_work = false;

[[gnu::constructor(101)]] static void look_for_checkers() {
  at_work = sanitizing() || under_valgrind();
}

// Its own locals must not be on the fake stack, which this frees if the thread is ending.
[[gnu::no_sanitize_address]] void start_switch(void** state, Memory next_stack) {
  __sanitizer_start_switch_fiber(state, next_stack.data(), next_stack.size());
}

void finish_switch(void* state) { __sanitizer_finish_switch_fiber(state, nullptr, nullptr); }

unsigned add_stack(Memory stack) {
  return VALGRIND_STACK_REGISTER(stack.data(), stack.data() + stack.size());
}

void remove_stack(unsigned id, Memory stack) {
  forget_frames(stack);
  VALGRIND_STACK_DEREGISTER(id);
}

void forget_frames(Memory memory) {
  if (sanitizing()) __asan_unpoison_memory_region(memory.data(), memory.size());
}

void expect_frames(Memory memory) {
  constexpr std::size_t red_zone = 128;  // code may use this much below its stack pointer
  forget_frames(memory);
  VALGRIND_MAKE_MEM_UNDEFINED(memory.data() - red_zone, memory.size() + red_zone);
}

void may_be_padding(Memory memory) { VALGRIND_MAKE_MEM_DEFINED(memory.data(), memory.size()); }

void add_root(Memory memory) {
  if (__lsan_register_root_region) __lsan_register_root_region(memory.data(), memory.size());
}

[[gnu::no_sanitize_address]] void add_moved_locals(void* state, Memory frames) {
  auto* words = reinterpret_cast<void**>(frames.data());
  for (std::size_t i = 0; state && i < frames.size() / sizeof(void*); ++i) {
    void *low = nullptr, *high = nullptr;
    if (!__asan_addr_is_in_fake_stack(state, words[i], &low, &high)) continue;
    add_root({static_cast<std::byte*>(low), static_cast<std::byte*>(high)});
  }
}

}  // namespace weft::checkers
