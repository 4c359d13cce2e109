#include <weft/hooks/shortcut.hpp>

#include <array>

#include <weft/hooks/blocking.hpp>

namespace weft::hooks {
namespace {

constexpr Nanos moment = 1'000'000;  // no socket's timeout is shorter: Linux counts them in ticks

// A wrong guess costs a timer, so a connection must earn each new try.
constexpr std::uint8_t long_waits_before_a_guess = 8;

// A thread seldom reads from more than a few connections in turn.
struct Shortcuts final : Attachment {
  static constexpr auto tag = tag_of("shortcut");
  Shortcut& slot(int fd) { return slots[fd % slots.size()]; }
  std::array<Shortcut, 4> slots;
};

std::uint8_t& closes_of(int fd) {
  static constinit thread_local std::array<std::uint8_t, 256> closes{};
  return closes[fd % closes.size()];
}

}  // namespace

Shortcut* Shortcut::find(int fd) {
  auto* shortcuts = this_thread().attachments.find<Shortcuts>();
  Shortcut* found = shortcuts ? &shortcuts->slot(fd) : nullptr;
  return found && found->fd_ == fd && found->closes_ == closes_of(fd) ? found : nullptr;
}

Identity Shortcut::note_long_wait(int fd) {
  auto* shortcuts = this_thread().attachments.get<Shortcuts>();
  if (!shortcuts) return unknown_identity;
  Shortcut& shortcut = shortcuts->slot(fd);
  if (!find(fd)) {
    shortcut.fd_ = fd;
    shortcut.closes_ = closes_of(fd);
    shortcut.long_waits_ = 0;
  }
  // Only on a stream does a short read show that nothing is left.
  if (shortcut.long_waits_ < long_waits_before_a_guess &&
      ++shortcut.long_waits_ == long_waits_before_a_guess &&
      socket_option(fd, SO_TYPE) != SOCK_STREAM) {
    shortcut.long_waits_ = 0;
  }
  return shortcut.identity_ = new_identity();  // a new one, so that epoll is asked again
}

void Shortcut::note_close(int fd) { ++closes_of(fd); }

bool Shortcut::applies() const {
  return long_waits_ == long_waits_before_a_guess && emptied_at_ == scheduler.switches &&
         !is_irregular(fd_) && !this_thread().interrupted && is_blocking(fd_);
}

Result<Nanos> Shortcut::wait(Site site) {
  const pollfd wanted = {fd_, POLLIN, 0};
  const Status woken = wait_for_descriptors({&wanted, 1}, identity_, now() + moment, site);
  if (!woken.timed_out()) return woken ? Result<Nanos>(0) : woken.error();
  long_waits_ = 0;
  ran_out_ = true;
  return moment;
}

void Shortcut::note_read(bool emptied) {
  emptied_at_ = emptied ? scheduler.switches : 0;
  if (!std::exchange(ran_out_, false) || long_waits_ > 0) return;
  // The moment ran out, yet no long wait followed. Most likely the bytes were only a little late,
  // so the guessing goes on. But it may be another file: epoll is asked again, and now and then
  // a long wait checks that it is still a stream.
  identity_ = new_identity();
  long_waits_ = long_waits_before_a_guess - (++late_reads_ % 16 == 0 ? 1 : 0);
}

}  // namespace weft::hooks
