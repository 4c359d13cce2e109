/// @file
/// What the environment asks of the trace.
#pragma once

#include <climits>
#include <cstdint>

#include <weft/trace/format.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::trace {

struct Settings {
  char path[PATH_MAX];                 ///< WEFT_TRACE, made absolute; empty if no trace is wanted.
  std::uint64_t max_size;              ///< WEFT_TRACE_SIZE, in bytes, for each file.
  std::uint64_t run;                   ///< Tells this run's files from those of an earlier one.
  char wrappers[sizeof Module::path];  ///< WEFT_WRAPPERS.
};

/// Read once, as the program loads: a daemon changes directory and forks before its first event.
const Settings& settings();

/// Which forks led to this process, so that gdb can follow the same ones. See Header::lineage.
std::uint64_t lineage();

}  // namespace weft::trace
#pragma GCC visibility pop
