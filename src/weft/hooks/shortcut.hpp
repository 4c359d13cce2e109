/// @file
/// A shorter way to read from a busy connection.
///
/// Before a hooked read parks, it tries the socket, asks for its timeout and gives it to epoll. If
/// the last read emptied the socket and the next bytes come soon, all three are wasted. So such a
/// read first waits a moment on what epoll knows already. This is only a guess about when to read:
/// if it is wrong, say because fclose has replaced the socket, the read goes the long way a
/// millisecond later, and gives the same result.
#pragma once

#include <weft/poll/poller.hpp>

namespace weft::hooks {

class Shortcut {
 public:
  /// The running thread's, for this descriptor. Null if it has never had to wait for one.
  static Shortcut* find(int fd);
  /// Call before each wait of the long way, and wait under the identity that it returns.
  static Identity note_long_wait(int fd);
  /// Ends the guesses about `fd`. Safe in a signal handler.
  static void note_close(int fd);

  /// True if a read now would most likely have to wait, and not for long.
  [[nodiscard]] bool applies() const;
  /// Until bytes come, but only for a moment. Returns the moment if it ran out, or else 0.
  Result<Nanos> wait(Site site);
  /// Call after each read. `emptied` says that it did not fill its buffer.
  void note_read(bool emptied);

 private:
  int fd_ = -1;
  std::uint8_t closes_ = 0;
  std::uint8_t long_waits_ = 0;  // since the last wrong guess
  std::uint8_t late_reads_ = 0;
  bool ran_out_ = false;
  std::uint64_t emptied_at_ = 0;  // in switches; after another, epoll may have told of more
  Identity identity_ = unknown_identity;
};

}  // namespace weft::hooks
