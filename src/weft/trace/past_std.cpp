#include <weft/trace/past_std.hpp>

#include <cstring>

#include <weft/trace/trace.hpp>

namespace weft::trace {

constinit thread_local const void* doubtful_site = nullptr;
constinit thread_local const void* doubtful_caller = nullptr;

const void* choose_site(const void* site, const void* caller, const char* file) {
  return std::strstr(file, "/include/c++/") ? doubtful_site = caller : site;
}

void doubt_unless_local(const void* site, const void* object, const void* frame_top,
                        const void* caller) {
  const std::uintptr_t at = address(object);
  if (at >= address(__builtin_frame_address(0)) && at < address(frame_top)) return;
  doubtful_site = site;
  doubtful_caller = caller;
}

}  // namespace weft::trace
