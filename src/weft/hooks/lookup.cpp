// getaddrinfo. It waits inside libc, where no hook can reach, so an OS thread of its own makes the
// call while the caller parks.
#include <sys/eventfd.h>

#include <atomic>
#include <csignal>
#include <memory>
#include <string>
#include <thread>

#include <weft/hooks/blocking.hpp>

namespace weft::hooks {
namespace {

// With copies of the arguments, since the caller's stack may be shared, or it may give up.
struct Lookup {
  Lookup(const char* host, const char* service, const addrinfo& hints) : host(host), hints(hints) {
    if (service) this->service = service;
  }
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;
  ~Lookup() {
    if (found) freeaddrinfo(found);
    libc().close(bell);
  }

  void run() {
    code = libc().getaddrinfo(host.c_str(), service ? service->c_str() : nullptr, &hints, &found);
    error = errno;
    done = true;
    eventfd_write(bell, 1);
  }

  std::string host;
  std::optional<std::string> service;
  addrinfo hints;
  addrinfo* found = nullptr;
  int code = 0, error = 0;
  std::atomic<bool> done = false;
  int bell = eventfd(0, EFD_CLOEXEC);
};

// Null if the system has no descriptor, thread or memory to spare.
std::shared_ptr<Lookup> start_lookup(const char* host, const char* service, const addrinfo& hints) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all,
                  &before);  // the new thread must not take the program's signals
  std::shared_ptr<Lookup> lookup;
  try {
    lookup = std::make_shared<Lookup>(host, service, hints);
    if (lookup->bell >= 0) std::thread([lookup] { lookup->run(); }).detach();
  } catch (const std::exception&) {
    lookup = nullptr;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return lookup && lookup->bell >= 0 ? lookup : nullptr;
}

}  // namespace

int look_up(const char* host, const char* service, const addrinfo* hints, addrinfo** found,
            Site site) {
  addrinfo asked = {};
  asked.ai_flags = AI_V4MAPPED | AI_ADDRCONFIG;  // what glibc takes no hints to mean
  if (hints) asked = *hints;

  addrinfo digits_only = asked;  // an address in digits needs no waiting
  digits_only.ai_flags |= AI_NUMERICHOST;
  const int code = libc().getaddrinfo(host, service, &digits_only, found);
  if (code != EAI_NONAME || (asked.ai_flags & AI_NUMERICHOST)) return code;

  if (const std::shared_ptr<Lookup> lookup = start_lookup(host, service, asked)) {
    pollfd wanted = {lookup->bell, POLLIN, 0};
    if (weft::poll({&wanted, 1}, forever, site).interrupted()) return errno = EINTR, EAI_SYSTEM;
    if (lookup->done) {  // not in a child that was forked meanwhile
      *found = std::exchange(lookup->found, nullptr);
      if (lookup->code == EAI_SYSTEM) errno = lookup->error;
      return lookup->code;
    }
  }
  return libc().getaddrinfo(host, service, hints, found);
}

}  // namespace weft::hooks
