/// @file
/// A new thread must not be lent locals that are on a shared stack. Nothing says which bytes of a
/// lambda are references, so this looks for words that point into that stack.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>

namespace weft {

/// Either it has a reference in it, or something as rare, or it may be a pointer or two.
template <class Function>
constexpr bool may_refer = !std::is_standard_layout_v<Function> || sizeof(Function) <= 16;
template <class Signature>
constexpr bool may_refer<std::function<Signature>> = true;

/// Says whether the caller is on a shared stack. If so it clears the room for a closure, so that no
/// stale bytes will be found there.
bool prepare_to_search(std::span<std::byte> room);

/// Each aborts the program if the closure points into the caller's stack.
void search_closure(const void* closure, std::size_t size, bool is_plain);
void search_wrapped_closure(const void* wrapper, const void* its_copy);

template <class Function>
void refuse_lent_locals(const Function& function) {
  search_closure(&function, sizeof function, std::is_trivially_copyable_v<Function>);
}

template <class Signature>
void refuse_lent_locals(const std::function<Signature>& function) {
  const std::function<Signature> copy = function;
  search_wrapped_closure(&function, &copy);
}

}  // namespace weft
