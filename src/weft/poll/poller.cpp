#include <weft/poll/poller.hpp>

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include <weft/base/shutdown.hpp>
#include <weft/poll/epoll.hpp>
#include <weft/poll/watches.hpp>

namespace weft {
namespace {

struct Descriptor {
  using Waiters = List<Watch, &Watch::link>;
  Waiters& list_of(const Watch& watch) { return watch.in_line ? line : waiters; }

  Waiters waiters;
  Waiters line{};  // those who wait in turn, until they are woken
  Identity identity = unknown_identity;
  std::uint32_t registered = 0;  // the events that epoll reports for it
  bool irregular = false;
};

struct Poller final : EventSource {
  [[nodiscard]] bool has_waiters() const override { return watch_count > 0; }
  void wait(Nanos timeout) override;
  void report(int fd, std::uint32_t events);
  void dispatch(int fd, std::uint32_t events);
  Status add_watch(Watch& watch, Identity identity);

  std::vector<Descriptor> descriptors;  // indexed by number
  std::size_t watch_count = 0;
  bool forked = false;
  Epoll epoll;
};
constinit thread_local Poller* poller = nullptr;

Descriptor* find_descriptor(int fd) {
  const bool known = poller && static_cast<std::size_t>(fd) < poller->descriptors.size();
  return known ? &poller->descriptors[fd] : nullptr;
}

// Parent and child would share one epoll instance, and take each other's events.
void leave_parents_epoll() {
  if (!poller) return;
  poller->epoll.close();
  poller->forked = true;
  for (Descriptor& each : poller->descriptors) each = {each.waiters, each.line};
}

[[gnu::flatten]] void Poller::wait(Nanos timeout) {
  if (std::exchange(forked, false)) {  // every waiter tries again, and so joins the new epoll
    for (int fd = 0; fd < std::ssize(descriptors); ++fd) report(fd, EPOLLERR);
    return;
  }
  if (!epoll.is_open()) return;  // since a fork; those who waited are all runnable by now
  trace::poll_begin(true, timeout, scheduler.current->id);
  const std::span<const epoll_event> ready = epoll.wait(timeout);
  trace::poll_end(true, ready.size(), scheduler.current->id);
  for (const epoll_event& event : ready) report(static_cast<int>(event.data.u64), event.events);
}

// Moves the first in line, if there is one, to the other waiters, and wakes it.
void give_turn(int fd) {
  Descriptor* descriptor = find_descriptor(fd);
  if (!descriptor || descriptor->line.empty()) return;
  Watch& watch = descriptor->line.pop_front();
  watch.in_line = false;
  descriptor->waiters.push_back(watch);
  wake(*watch.thread, Cause::descriptor, fd);
}

void Poller::report(int fd, std::uint32_t events) {
  if (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR | EPOLLPRI)) descriptors[fd].irregular = true;
  dispatch(fd, events);
  if (events & (EPOLLIN | EPOLLERR | EPOLLHUP)) give_turn(fd);
}

// Wakes the threads that wait for these events on this descriptor.
void Poller::dispatch(int fd, std::uint32_t events) {
  for (const Watch& watch : descriptors[fd].waiters) {
    // An error or a hang-up concerns every waiter, whatever it asked for.
    if (events & (watch.events | EPOLLERR | EPOLLHUP)) wake(*watch.thread, Cause::descriptor, fd);
  }
}

Status Poller::add_watch(Watch& watch, Identity identity) {
  if (!find_descriptor(watch.fd)) {
    if (!allocating([&] { descriptors.resize(watch.fd + 1); })) return Error{ENOMEM};
  }
  Descriptor& descriptor = descriptors[watch.fd];
  const bool same_file = identity != unknown_identity && identity == descriptor.identity;
  if (!same_file || (watch.events & ~descriptor.registered) != 0) {
    // Input is always asked for: nearly everything that is written to is then read from.
    const std::uint32_t events =
        descriptor.registered | watch.events | EPOLLIN | EPOLLRDHUP | EPOLLPRI;
    const Result<bool> known = epoll.watch(watch.fd, events, descriptor.registered != 0);
    // EPERM means a regular file. It is always ready, so there is never a change to report.
    if (!known && known.error().code != EPERM) return known.error();
    if (!known.value_or(false)) descriptor = {descriptor.waiters, descriptor.line};
    if (!known.value_or(false)) trace::new_descriptor(watch.fd);
    if (identity != unknown_identity) descriptor.identity = identity;
    descriptor.registered = events;
  }
  descriptor.list_of(watch).push_back(watch);
  ++watch_count;
  return {};
}

// Joins the waiters of every descriptor that is wanted.
Status add_watches(Watches& watches, std::span<const pollfd> wanted, Identity identity,
                   Manner manner) {
  if (!poller || !poller->epoll.is_open()) {
    if (const Status started = start_poller(); !started) return started;
  }
  // Reserved first, because a Watch must not move once it is in a descriptor's list.
  if (!allocating([&] { watches.list.reserve(wanted.size()); })) return Error{ENOMEM};
  for (const pollfd& each : wanted) {
    if (each.fd < 0) continue;
    // poll(2) and epoll use the same bits for the same events.
    const auto events = static_cast<std::uint16_t>(each.events);
    watches.list.push_back({{}, scheduler.current, each.fd, events, manner == Manner::in_turn});
    if (const Status added = poller->add_watch(watches.list.back(), identity); !added) {
      watches.list.pop_back();
      return added;
    }
    if (manner == Manner::giving_way) continue;
    trace::record(trace::Kind::watch, scheduler.current->id, each.fd, events);
  }
  return need_idle_thread();
}

// Leaves them again.
void remove_watches(Watches& watches) {
  for (Watch& watch : watches.list) {
    if (watch.fd < 0) continue;
    poller->descriptors[watch.fd].list_of(watch).remove(watch);
    --poller->watch_count;
  }
  watches.list.clear();
}

Why why_of(const std::vector<Watch>& list) {
  if (list.size() != 1) return {Reason::poll, true, std::uint32_t(list.size())};
  const Reason direction = list[0].events & POLLIN ? Reason::read : Reason::write;
  return {direction, true, std::uint32_t(list[0].fd)};
}

// Goes to the back of the run queue twice: to let the idle thread in, and then those whom it woke.
// A coroutine's resumers are in the middle of a call to it, so they keep their places behind it.
[[gnu::cold]] Status step_aside() {
  ThreadQueue& queue = scheduler.run_queue;
  for (int round = 0; round < 2; ++round) {
    this_thread().why = {};
    make_runnable(this_thread());
    while (queue.first->why.reason == Reason::resume) queue.push_back(queue.pop_front());
    schedule();
  }
  return {};
}

bool any_closed(const Watches& watches) {
  return std::ranges::any_of(watches.list, [](const Watch& watch) { return watch.fd < 0; });
}

}  // namespace

// Its thread is being freed in the middle of a wait, perhaps with a turn that it will not take.
Watches::~Watches() {
  const int fd = list.empty() || !scheduler.current ? -1 : list[0].fd;
  remove_watches(*this);
  give_turn(fd);
}

[[gnu::noinline]] Status start_poller() {
  if (const Status started = start_idle_thread(); !started) return started;
  if (!poller) poller = new (std::nothrow) Poller;
  if (!poller) return Error{ENOMEM};
  idle.events = poller;
  at_shutdown(Part::poller, [] { delete std::exchange(poller, nullptr); });
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, leave_parents_epoll);
  return poller->epoll.open();
}

Identity new_identity() {
  static std::atomic<Identity> last = unknown_identity;
  return ++last;
}

[[gnu::flatten, gnu::noinline]] Status wait_for_descriptors(std::span<const pollfd> wanted,
                                                            Identity identity, Nanos deadline,
                                                            Site site, Manner manner) {
  auto* watches = this_thread().attachments.get<Watches>();
  if (!watches) return Error{ENOMEM};
  const AtEnd unregister([&] { remove_watches(*watches); });
  if (const Status added = add_watches(*watches, wanted, identity, manner); !added) return added;
  const Status woken = manner == Manner::giving_way
                           ? step_aside()
                           : wait(why_of(watches->list), nullptr, deadline, site);
  return any_closed(*watches) && !woken.interrupted() ? Error{EBADF} : woken;
}

void pass_turn(int fd) {
  give_turn(fd);
  give_turn(fd);
}

bool has_waiters(int fd) {
  const Descriptor* descriptor = find_descriptor(fd);
  return descriptor && !(descriptor->waiters.empty() && descriptor->line.empty());
}

void forget_descriptor(int fd) {
  Descriptor* descriptor = find_descriptor(fd);
  if (!descriptor) return;
  while (!descriptor->line.empty()) give_turn(fd);
  for (Watch& watch : descriptor->waiters) {
    wake(*watch.thread, Cause::descriptor, fd);
    watch.fd = -1;
    --poller->watch_count;
  }
  // Closing alone would leave it in epoll for as long as a dup of it lives.
  if (descriptor->registered != 0) poller->epoll.unwatch(fd);
  *descriptor = {};
}

bool is_irregular(int fd) {
  const Descriptor* descriptor = find_descriptor(fd);
  return descriptor && descriptor->irregular;
}

}  // namespace weft
