/// @file
/// Turning memory into a guard.
#pragma once

#include <sys/uio.h>

#include <cstddef>
#include <span>

#include <weft/base/result.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft {

std::size_t page_size();

/// Whether guards are made by the advice of Linux 6.13. Clear it to have mprotect make them.
bool& guard_advice_works();

/// Makes any touch of these whole pages a fault.
Status install_guard(std::byte* start, std::size_t size);

/// install_guard for many ranges of one size at once. False if this system cannot.
bool install_guards(std::span<const iovec> ranges);
/// Has the system supply these pages now, which is quicker than a fault for each.
void fetch_pages(std::span<const iovec> ranges);

}  // namespace weft
#pragma GCC visibility pop
