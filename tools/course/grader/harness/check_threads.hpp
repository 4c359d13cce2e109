// For checks of the kernel. No templates, which would be compiled again for every answer.
#pragma once

#include <check.hpp>
#include <weft/task/launch.hpp>

namespace check {

/// Starts a thread. It stays as a zombie when it ends, so a check can still look at it.
inline weft::Thread& start(const char* name, void (*function)(), weft::Options options = {}) {
  const auto run = [](void* argument) -> void* {
    reinterpret_cast<void (*)()>(argument)();
    return nullptr;
  };
  options.name = name;
  return **weft::create_thread(+run, reinterpret_cast<void*>(function), weft::Role::joinable,
                               options, nullptr);
}

/// Notes the first letter of the running thread's name.
inline void note_self() { note(*weft::name_of(weft::this_thread())); }

inline bool is_parked(const weft::Thread& thread) { return thread.state == weft::State::parked; }
inline bool has_ended(const weft::Thread& thread) { return thread.state == weft::State::zombie; }

/// How many threads a queue holds; 100 if its links go round in a circle.
inline int length_of(const weft::ThreadQueue& queue) {
  int length = 0;
  for (auto each = queue.begin(); each != queue.end() && length < 100; ++each) ++length;
  return length;
}

}  // namespace check
