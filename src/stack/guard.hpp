/// @file
/// Turning memory into a guard.
#pragma once

#include <cstddef>

#include <weft/base/result.hpp>

namespace weft {

std::size_t page_size();

/// Makes any touch of these whole pages a fault.
Status install_guard(std::byte* start, std::size_t size);

}  // namespace weft
