/// @file
/// The trace file. It is mapped into memory, so the OS keeps every event even if the program is
/// killed, and recording one needs no system call.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

#include <weft/trace/format.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::trace {

/// One scheduler's file: WEFT_TRACE itself for a run's first scheduler, and a numbered sibling
/// for each later one, in this process or another.
class File {
 public:
  /// False if no trace is wanted or, after one message, if none can be written.
  bool open();
  /// Makes room on disk for more records. False if it is full: the ring stays the size it is.
  bool grow();
  /// The mapping stays, and with it the lock that says that the run is going on.
  void close_descriptor();
  void close();

  Header* header = nullptr;
  Record* ring = nullptr;
  std::uint64_t slots = 0;  ///< How many records the disk has room for so far.

 private:
  const char* claim(Header& fresh);
  const char* claim_sibling(std::uint32_t last);
  const char* map(Header& fresh);
  [[nodiscard]] bool still_ours() const;

  int fd_ = -1;
  unsigned number_ = 0;  // among the run's files
  ino_t inode_ = 0;
  std::size_t mapped_size_ = 0;
};

}  // namespace weft::trace
#pragma GCC visibility pop
