#include <weft/sync/condition.hpp>

namespace weft {

Condition::~Condition() {
  while (!unseen_.empty()) unseen_.first->settle();
}

// No other thread runs between the unlock and the park, so no signal can be lost there.
Status Condition::wait_unlocked(Mutex& mutex, Nanos deadline, Site site) {
  if (const Status unlocked = mutex.unlock(); !unlocked) return unlocked;
  const AtEnd relock([&] { mutex.lock(site); });
  return wait_by(deadline, site);
}

void Condition::remember_signal(Thread& thread) {
  if (auto* signal = thread.attachments.get<Signal>()) {
    signal->condition = this;
    unseen_.push_back(*signal);
  }
}

Condition* Condition::Signal::settle() {
  if (condition) condition->unseen_.remove(*this);
  return std::exchange(condition, nullptr);
}

bool Condition::Signal::on_interrupt() {
  Condition* sender = settle();
  if (sender && scheduler.current) sender->signal();
  return true;
}

}  // namespace weft
