#include "conversation.hpp"

#include <ctime>

#include "http/reply.hpp"

namespace {

// Time spent waiting for a core does not count, so the work is the same in every architecture.
std::chrono::nanoseconds processor_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void compute_for(std::chrono::microseconds length) {
  if (length.count() == 0) return;
  const std::chrono::nanoseconds end = processor_time() + length;
  while (processor_time() < end) continue;
}

}  // namespace

std::string Conversation::reply_to(std::string_view input) {
  std::string replies;
  while (!over_) {
    const std::optional<Request> request = parser_.parse(input);
    if (!request) break;
    compute_for(terms_.work);
    replies += encode(answer(*request), *request);
    over_ = !request->keep_alive;
    deadline_ = Time::now() + terms_.patience;
  }
  return replies;
}
