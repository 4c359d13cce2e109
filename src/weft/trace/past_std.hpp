/// @file
/// Where nothing is inlined, std::scoped_lock and its kin call Weft from lines of their own. In any
/// build, a container may destroy a Task on one. This finds the user's line.
#pragma once

namespace weft::trace {

/// The latest site that may still be in the standard library. Its callers are recorded with it.
extern constinit thread_local const void* doubtful_site;
/// Its one caller, if that is known and enough, so that the stack need not be walked. Whoever
/// records it takes it.
extern constinit thread_local const void* doubtful_caller;

const void* choose_site(const void* site, const void* caller, const char* file);
void doubt_unless_local(const void* site, const void* object, const void* frame_top,
                        const void* caller);

/// `site`, or if that is in the standard library's `file`, the call one above.
[[gnu::always_inline]] inline const void* past_std(
    const void* site, [[maybe_unused]] const char* file = __builtin_FILE()) {
#ifdef __NO_INLINE__
  return choose_site(site, __builtin_return_address(0), file);
#else
  return site;
#endif
}

/// `site`, for an inlined destructor. It is doubtful unless `object` is a local of that function.
[[gnu::always_inline]] inline const void* destroying(const void* object, const void* site) {
#ifdef __NO_INLINE__
  doubt_unless_local(site, object, __builtin_dwarf_cfa(), nullptr);
#else  // an optimiser makes one function of a container's destructor
  doubt_unless_local(site, object, __builtin_dwarf_cfa(), __builtin_return_address(0));
#endif
  return site;
}

/// The end of that destructor, which may not have had to wait.
inline void destroyed() { doubtful_caller = nullptr; }

}  // namespace weft::trace
