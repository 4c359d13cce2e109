// Stands in for the kernel's trace.hpp, to measure what its checks cost while tracing is off.
#pragma once

#include <cstdint>

#include <weft/trace/format.hpp>

namespace weft::trace {

struct Off {
  Off& operator=(bool /*ignored*/) { return *this; }
  constexpr operator bool() const { return false; }
};
inline Off enabled;
inline bool (*take_census)() = nullptr;
inline void (*before_closing)() = nullptr;

inline void checkpoint() {}
inline std::int64_t last_time() { return 0; }
inline std::uint64_t census_room() { return 0; }
inline void append(auto... /*fields*/) {}
inline void record(auto... /*fields*/) {}
inline void record_at_once(auto... /*fields*/) {}
inline void record_text(auto... /*fields*/) {}
inline std::uintptr_t address(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace weft::trace
