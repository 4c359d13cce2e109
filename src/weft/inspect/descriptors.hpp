/// @file
/// Telling the trace what a descriptor is.
#pragma once

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft {

/// Records `listener 0.0.0.0:80`, `peer 192.0.2.7:5123`, `pipe` or the like.
void trace_descriptor(int fd, bool repeated);

}  // namespace weft
#pragma GCC visibility pop
