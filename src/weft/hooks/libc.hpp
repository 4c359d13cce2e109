/// @file
/// libc's own versions of the hooked functions. In this program `read` means the hook, so the way
/// to the real one is `libc().read`.
#pragma once

#include <dlfcn.h>
#include <netdb.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>

#include <weft/base/report.hpp>

namespace weft::hooks {

/// The definition of `name` that the dynamic linker would have chosen if ours were not there.
template <class Function>
Function* next_definition(const char* name) {
  void* found = dlsym(RTLD_NEXT, name);
  if (!found) panic("weft-hooks cannot find libc's %s; it needs a dynamically linked libc", name);
  return reinterpret_cast<Function*>(found);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"  // libc's, on the types of its functions
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define WEFT_REAL(name) decltype(::name)* name = next_definition<decltype(::name)>(#name)
struct Libc {
  WEFT_REAL(read);
  WEFT_REAL(readv);
  WEFT_REAL(recvfrom);
  WEFT_REAL(recvmsg);
  WEFT_REAL(recvmmsg);
  WEFT_REAL(write);
  WEFT_REAL(writev);
  WEFT_REAL(sendto);
  WEFT_REAL(sendmsg);
  WEFT_REAL(sendmmsg);
  WEFT_REAL(sendfile);
  WEFT_REAL(getaddrinfo);
  WEFT_REAL(connect);
  WEFT_REAL(accept4);
  WEFT_REAL(poll);
  WEFT_REAL(ppoll);
  WEFT_REAL(select);
  WEFT_REAL(pselect);
  WEFT_REAL(epoll_wait);
  WEFT_REAL(sleep);
  WEFT_REAL(usleep);
  WEFT_REAL(nanosleep);
  WEFT_REAL(clock_nanosleep);
  WEFT_REAL(vfork);
  WEFT_REAL(waitpid);
  WEFT_REAL(close);
  WEFT_REAL(dup2);
  WEFT_REAL(dup3);
};
#undef WEFT_REAL
#pragma GCC diagnostic pop

inline const Libc& libc() {
  static const Libc functions;
  return functions;
}

}  // namespace weft::hooks
