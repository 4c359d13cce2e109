#include <weft/task/dismiss.hpp>

namespace weft {
namespace {

struct Dismissal final : Attachment {
  static constexpr auto tag = tag_of("dismiss");
  bool on_interrupt() override {
    newest = std::min(newest, scheduler.last_id);
    return true;
  }

  ThreadId newest = UINT64_MAX;  // later threads are there to help it tidy up
};

}  // namespace

void dismiss(Thread& thread) {
  if (thread.state == State::zombie) return;
  thread.attachments.get<Dismissal>();
  interrupt(thread);
  if (thread.why.reason == Reason::join) wake(thread, Cause::interrupt);  // to pass it on
}

void pass_dismissal(Thread& owned) {
  const auto* dismissal = this_thread().attachments.find<Dismissal>();
  if (dismissal && owned.id <= dismissal->newest) dismiss(owned);
}

}  // namespace weft
