/// @file
/// A doubly linked list whose links live inside the items, so that queueing never allocates.
#pragma once

namespace weft {

/// An item's place in one List.
template <class T>
struct Link {
  T* next = nullptr;
  T* previous = nullptr;
};

/// Items in order of arrival. `link` says which member of T this list uses.
template <class T, Link<T> T::*link>
struct List {
  T* first = nullptr;
  T* last = nullptr;

  [[nodiscard]] bool empty() const { return first == nullptr; }

  void push_back(T& item) {
    item.*link = {nullptr, last};
    (last ? (last->*link).next : first) = &item;
    last = &item;
  }

  void push_front(T& item) {
    item.*link = {first, nullptr};
    (first ? (first->*link).previous : last) = &item;
    first = &item;
  }

  /// The item must be in this list.
  void remove(T& item) {
    const auto [next, previous] = item.*link;
    (previous ? (previous->*link).next : first) = next;
    (next ? (next->*link).previous : last) = previous;
  }

  /// The list must not be empty.
  T& pop_front() {
    T& item = *first;
    first = (item.*link).next;
    (first ? (first->*link).previous : last) = nullptr;
    return item;
  }

  struct Iterator {
    T* item;
    T& operator*() const { return *item; }
    void operator++() { item = (item->*link).next; }
    bool operator==(const Iterator&) const = default;
  };
  [[nodiscard]] Iterator begin() const { return {first}; }
  [[nodiscard]] Iterator end() const { return {nullptr}; }
};

}  // namespace weft
