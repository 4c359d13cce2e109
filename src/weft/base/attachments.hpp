/// @file
/// Attachments: records that other layers hang on a thread. Each is made on first use and deleted
/// with the thread, so the scheduler needs no field for it, and a thread that has none pays
/// nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

namespace weft {

/// Up to eight letters as one number, so that telling classes of attachment apart is one compare.
consteval std::uint64_t tag_of(const char* name) {
  return *name ? tag_of(name + 1) << 8 | static_cast<unsigned char>(*name) : 0;
}

/// A class derived from this has a constant `tag` of its own.
struct Attachment {
  Attachment() = default;
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  virtual ~Attachment() = default;

  // The thread calls these on each of its attachments, newest first.

  /// As it ends, while it can still block.
  virtual void on_exit(void* /*result*/) {}
  /// As one of its waits is about to report an interrupt. False means "do not".
  virtual bool on_interrupt() { return true; }

  std::uint64_t kind = 0;  ///< The `tag` of its class.
  Attachment* next = nullptr;
};

struct Attachments {
  Attachment* first = nullptr;
  std::byte* room = nullptr;  ///< Spare bytes that the first few use, since the heap is slower.
  std::uint32_t room_size = 0, room_used = 0;

  /// The attachment of class T, or null.
  template <class T>
  [[nodiscard]] T* find() const {
    Attachment* found = first;
    while (found && found->kind != T::tag) found = found->next;
    return static_cast<T*>(found);
  }

  /// Makes a T from `parts`. Null if memory has run out.
  template <class T, class... Parts>
  T* add(Parts&&... parts) {
    const bool fits = alignof(T) == alignof(Attachment) && room_used + sizeof(T) <= room_size;
    T* made = fits ? new (room + room_used) T(std::forward<Parts>(parts)...)
                   : new (std::nothrow) T(std::forward<Parts>(parts)...);
    if (!made) return nullptr;
    if (fits) room_used += sizeof(T);
    made->kind = T::tag;
    made->next = std::exchange(first, made);
    return made;
  }

  /// find, or else add.
  template <class T, class... Parts>
  T* get(Parts&&... parts) {
    T* found = find<T>();
    return found ? found : add<T>(std::forward<Parts>(parts)...);
  }

  void clear() {
    while (Attachment* each = first) {
      first = each->next;
      const auto* place = reinterpret_cast<std::byte*>(each);
      place >= room&& place < room + room_size ? each->~Attachment() : delete each;
    }
    room_used = 0;
  }
};

}  // namespace weft
