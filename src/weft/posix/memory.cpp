// What the compiler calls before each load and store, and in place of each atomic operation, when
// it is told -fsanitize=thread. Here each is a step. Threads never run at once, so nothing is
// locked.
#include <bit>
#include <cstring>

#include <weft/posix/call.hpp>

namespace weft::posix {
namespace {

using trace::Kind;

// Until there is a second thread, nothing is shared.
bool is_watched() { return in_program && scheduler.last_id != primordial_id; }

// 0 if the program is about to crash on a null pointer, which it should do at its own line.
template <std::size_t size>
std::uint64_t peek(const void* address) {
  std::uint64_t value = 0;
  if (trace::address(address) >= 4096) std::memcpy(&value, address, size <= 8 ? size : 0);
  return value;
}

void load(const void* address, std::size_t size, std::uint64_t value, bool is_signal, Site site) {
  const Call call(site);
  call.step(address, value, is_signal);
  call.self.subject = address;
  if (trace::enabled) trace_access(call, Kind::load, address, size);
}

template <std::size_t size>
void store(const void* address, Site site, std::size_t whole_size = size) {
  if (!is_watched()) return;
  const Call call(site);
  const bool is_update = std::exchange(call.self.subject, nullptr) == address;
  const std::uint64_t loaded = is_update ? peek<size>(address) : 0;
  call.step(address, 0, false);
  if (is_update && peek<size>(address) != loaded) explore::note_lost_update();
  if (trace::enabled) trace_access(call, Kind::store, address, whole_size);
}

// One step that gives the old value, and leaves `change(old)`.
template <class T>
T update(T* address, Site site, auto change, bool loads = true) {
  if (!is_watched()) return std::exchange(*address, change(*address));
  const Call call(site);
  call.step(address, peek<sizeof(T)>(address), loads);
  call.self.subject = nullptr;
  if (trace::enabled && loads) trace_access(call, Kind::load, address, sizeof(T));
  const T old = *address, fresh = change(old);
  if (fresh == old && loads) return old;
  if (trace::enabled) trace_access(call, Kind::store, address, sizeof(T));
  return std::exchange(*address, fresh);
}

template <class T>
T compare_exchange(T* address, T expected, T value, Site site) {
  return update(address, site, [=](T old) { return old == expected ? value : old; });
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the compiler's names
#define ACCESS(prefix, size, is_signal)                                                 \
  void __tsan_##prefix##read##size(const void* address) {                               \
    if (is_watched()) load(address, size, peek<size>(address), is_signal, WEFT_CALLER); \
  }                                                                                     \
  void __tsan_##prefix##write##size(const void* address) { store<size>(address, WEFT_CALLER); }

#define CHANGE(bits, T, name, fresh)                                                         \
  T __tsan_atomic##bits##_##name(T* address, T value, int) {                                 \
    return update(address, WEFT_CALLER, [=]([[maybe_unused]] T old) -> T { return fresh; }); \
  }

#define COMPARE(bits, T, name)                                                                     \
  bool __tsan_atomic##bits##_compare_exchange_##name(T* address, T* expected, T value, int, int) { \
    const T found = compare_exchange(address, *expected, value, WEFT_CALLER);                      \
    return std::exchange(*expected, found) == found;                                               \
  }

#define OF_SIZE(size, bits, T)                                                              \
  ACCESS(, size, false)                                                                     \
  ACCESS(unaligned_, size, false)                                                           \
  ACCESS(volatile_, size, true)                                                             \
  ACCESS(unaligned_volatile_, size, true)                                                   \
  CHANGE(bits, T, exchange, value)                                                          \
  CHANGE(bits, T, fetch_add, old + value)                                                   \
  CHANGE(bits, T, fetch_sub, old - value)                                                   \
  CHANGE(bits, T, fetch_and, (old & value))                                                 \
  CHANGE(bits, T, fetch_or, old | value)                                                    \
  CHANGE(bits, T, fetch_xor, old ^ value)                                                   \
  CHANGE(bits, T, fetch_nand, ~(old & value))                                               \
  COMPARE(bits, T, strong)                                                                  \
  COMPARE(bits, T, weak)                                                                    \
  T __tsan_atomic##bits##_compare_exchange_val(T* address, T expected, T value, int, int) { \
    return compare_exchange(address, expected, value, WEFT_CALLER);                         \
  }                                                                                         \
  T __tsan_atomic##bits##_load(T* address, int) {                                           \
    return update(address, WEFT_CALLER, [](T old) { return old; });                         \
  }                                                                                         \
  void __tsan_atomic##bits##_store(T* address, T value, int) {                              \
    update(                                                                                 \
        address, WEFT_CALLER, [=](T) { return value; }, false);                             \
  }

extern "C" {
OF_SIZE(1, 8, std::uint8_t)
OF_SIZE(2, 16, std::uint16_t)
OF_SIZE(4, 32, std::uint32_t)
OF_SIZE(8, 64, std::uint64_t)
OF_SIZE(16, 128, __uint128_t)

void __tsan_read_range(const void* address, std::size_t size) {
  if (is_watched()) load(address, size, 0, false, WEFT_CALLER);
}
void __tsan_write_range(const void* address, std::size_t size) {
  store<16>(address, WEFT_CALLER, size);
}
void __tsan_vptr_read(const void* address) {
  if (is_watched()) load(address, 8, 0, false, WEFT_CALLER);
}
void __tsan_vptr_update(const void* address, void* /*table*/) { store<8>(address, WEFT_CALLER); }
void* __tsan_memcpy(void* to, const void* from, std::size_t n) { return std::memcpy(to, from, n); }
void* __tsan_memmove(void* to, const void* from, std::size_t n) {
  return std::memmove(to, from, n);
}
void* __tsan_memset(void* to, int byte, std::size_t n) { return std::memset(to, byte, n); }

// The rest tell a race detector about order, which means nothing here.
void __tsan_init() {}
#define IGNORED(name) [[gnu::alias("__tsan_init")]] void __tsan_##name();
IGNORED(atomic_thread_fence)
IGNORED(atomic_signal_fence)
IGNORED(ignore_thread_begin)
IGNORED(ignore_thread_end)
IGNORED(mutex_destroy)
IGNORED(mutex_pre_lock)
IGNORED(mutex_post_lock)
IGNORED(mutex_pre_unlock)
IGNORED(mutex_post_unlock)
IGNORED(mutex_pre_signal)
IGNORED(mutex_post_signal)
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

}  // namespace weft::posix
