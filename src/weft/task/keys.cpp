#include <weft/task/keys.hpp>

#include <array>
#include <atomic>

namespace weft {
namespace {

std::atomic<int> key_count = 0;
std::array<void (*)(void*), max_keys> destructors;

bool is_key(int key) { return key >= 0 && key < key_count.load(std::memory_order_relaxed); }

struct KeyValues final : Attachment {
  static constexpr auto tag = tag_of("keys");
  void on_exit(void* /*result*/) override {
    for (int key = 0; is_key(key); ++key) replace(key, nullptr);
  }

  // The old value is still there while its destructor runs, as in State Threads.
  void replace(int key, void* value) {
    if (values[key] && values[key] != value && destructors[key]) destructors[key](values[key]);
    values[key] = value;
  }

  std::array<void*, max_keys> values{};
};

}  // namespace

Result<int> create_key(void (*destructor)(void*)) {
  int key = key_count;
  do {
    if (key == max_keys) return Error{EAGAIN};
  } while (!key_count.compare_exchange_weak(key, key + 1));
  destructors[key] = destructor;
  return key;
}

Status set_specific(int key, void* value, Thread& thread) {
  if (!is_key(key)) return Error{EINVAL};
  auto* values = thread.attachments.get<KeyValues>();
  if (!values) return Error{ENOMEM};
  values->replace(key, value);
  return {};
}

void* get_specific(int key, const Thread& thread) {
  const auto* values = thread.attachments.find<KeyValues>();
  return values && is_key(key) ? values->values[key] : nullptr;
}

}  // namespace weft
