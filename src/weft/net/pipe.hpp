/// @file
/// Pipes.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <weft/io/file.hpp>

namespace weft {

/// What is written to `writer` can be read from `reader`.
struct Pipe {
  File reader, writer;
};

/// Makes a pipe. Fails as pipe(2) does.
inline Result<Pipe> make_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return Error{errno};
  return Pipe{File::adopt(ends[0]).value(), File::adopt(ends[1]).value()};
}

}  // namespace weft
