/// @file
/// What an st_netfd_t holds. State Threads programs count on O_NONBLOCK, since they may read a
/// descriptor themselves until EAGAIN. So the flag is set in more places than a File would set it.
#pragma once

#include <weft/net/socket.hpp>

namespace weft::compat {

class StSocket : public Socket {
 public:
  StSocket() = default;
  /// A socket stays non-blocking when it is let go, as in State Threads.
  explicit StSocket(File file) : Socket(std::move(file)) {
    if (kind_.ours) kind_.clear_flag = false;
  }

  /// Anything but a socket gets the flag only while it is held, and only if it is the program's
  /// own: a terminal or an inherited pipe never does.
  static Result<File> open(int fd);

  /// Sets the flag again, in case a forked process has let go of the same file.
  void renew_flag() const;

 private:
  static Result<File> open_other(int fd);
};

}  // namespace weft::compat
