#include <weft/locks/hand_over.hpp>

namespace weft {
namespace {

// A coroutine may be freed in the middle of its wait, and then this is all that is left of it.
struct Claim final : Attachment {
  static constexpr auto tag = tag_of("claim");
  explicit Claim(const Thread& thread) : thread(thread) {}
  ~Claim() override {
    if (waiters && scheduler.current) give_up(*waiters, thread, thread.cause == Cause::thread);
  }

  const Thread& thread;
  WaitQueue* waiters = nullptr;
  GiveUp give_up = nullptr;
};

}  // namespace

Status wait_for_hand_over(Why why, WaitQueue& waiters, Timeout timeout, GiveUp give_up, Site site) {
  Thread& self = this_thread();
  auto* claim = self.attachments.get<Claim>(self);
  if (!claim) return Error{ENOMEM};
  const Result<Timer*> timer = is_endless(timeout) ? nullptr : set_timer(self, timeout);
  if (!timer) return timer.error();
  if (waiters.owner) {
    trace::record(trace::Kind::owner, self.id, trace::address(&waiters), waiters.owner);
  }

  claim->waiters = &waiters;
  claim->give_up = give_up;
  self.cause = Cause::interrupt;  // anything but a hand-over, until there is one
  const Cause cause = park(why, &waiters, site);
  claim->waiters = nullptr;
  if (*timer) sleep_queue->cancel(**timer);
  if (cause == Cause::thread) return {};
  give_up(waiters, self, false);
  return self.interrupted ? take_interrupt(self) : Error{ETIME};
}

}  // namespace weft
