// Signals as something to wait for. A handler could run in the middle of any thread, or of the
// scheduler. A blocked signal just stays pending until the program asks for it.
#pragma once

#include <sys/signalfd.h>

#include <csignal>
#include <initializer_list>

#include "common/command.hpp"

inline sigset_t block_signals(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  return set;
}

// SIGTERM, or Ctrl-C, read from a descriptor like any other input.
class StopSignal {
 public:
  StopSignal() {
    const sigset_t set = block_signals({SIGTERM, SIGINT});
    const int fd = signalfd(-1, &set, SFD_CLOEXEC);
    if (fd < 0) require(weft::Error{errno}, "cannot wait for signals");
    file_ = weft::File::adopt(fd).value();
  }

  // Parks the calling thread only.
  void wait() {
    char details[sizeof(signalfd_siginfo)];
    require(file_.read(details), "cannot wait for signals");
  }

 private:
  weft::File file_;
};
