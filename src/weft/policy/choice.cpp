// The policies by name, and the settings WEFT_POLICY, WEFT_SLICE and WEFT_SEED.
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <string>

#include <weft/policy/fair.hpp>
#include <weft/policy/feedback.hpp>
#include <weft/policy/priority.hpp>
#include <weft/policy/random.hpp>

namespace weft {
namespace {

constexpr Nanos shortest_slice = 1'000, longest_slice = 3600 * one_second;

std::unique_ptr<Policy> make_policy(std::string_view name, Nanos slice, std::uint64_t seed) {
  using namespace policies;
  if (name == "fifo") return std::make_unique<RoundRobin>(never);
  if (name == "rr") return std::make_unique<RoundRobin>(slice);
  if (name == "priority") return std::make_unique<Priority>(slice);
  if (name == "mlfq") return std::make_unique<Feedback>(slice);
  if (name == "fair") return std::make_unique<Fair>(slice);
  if (name == "random") return std::make_unique<Random>(slice, seed);
  return nullptr;
}

// In small letters, and with no spaces. `otherwise` if it is unset or empty.
std::string policy_setting(const char* name, const char* otherwise) {
  std::string text;
  for (const char* c = secure_getenv(name); c && *c; ++c) {
    const auto byte = static_cast<unsigned char>(*c);
    if (!std::isspace(byte)) text += static_cast<char>(std::tolower(byte));
  }
  return text.empty() ? otherwise : text;
}

// To go on under some other policy would give figures that look right and are not.
[[noreturn]] void refuse_setting(const char* name, const char* choices) {
  report("%s=%s is not %s", name, secure_getenv(name), choices);
  std::exit(2);
}

std::chrono::nanoseconds slice_setting() {
  const std::string text = policy_setting("WEFT_SLICE", "");
  if (text.empty()) return default_slice;
  double count = 0;
  const std::string_view unit = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  double length = unit == "s" ? count * 1e9 : 0;
  if (unit == "ms") length = count * 1e6;
  if (unit == "us" || unit == "µs") length = count * 1e3;
  if (!(length >= shortest_slice && length <= longest_slice)) {
    refuse_setting("WEFT_SLICE", "a time from 1us to 3600s, such as 500us, 10ms or 0.5s");
  }
  return std::chrono::round<std::chrono::nanoseconds>(
      std::chrono::duration<double, std::nano>(length));
}

std::uint64_t seed_setting() {
  const std::string text = policy_setting("WEFT_SEED", "1");
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc{} || *end)
    refuse_setting("WEFT_SEED", "a whole number from 0 to 2^64 - 1");
  return seed;
}

void (*start_before_policy)() = nullptr;

void start_policy() {
  if (start_before_policy) start_before_policy();
  const std::string name = policy_setting("WEFT_POLICY", "fifo");
  if (name == "fifo") return;  // that is the core's own order, which costs nothing
  const Status set = set_policy(name, slice_setting(), seed_setting());
  if (set.error().code == EINVAL) {
    refuse_setting("WEFT_POLICY", "one of fifo, rr, priority, mlfq, fair and random");
  }
  if (!set) panic("no memory for the policy");
}

// After the inspectors, and ahead of the program's own constructors, which may start threads.
[[gnu::constructor(102)]] void plug_in_policy() {
  start_before_policy = std::exchange(on_scheduler_start, start_policy);
}

}  // namespace

Status set_policy(std::string_view name, Timeout slice, std::uint64_t seed) {
  if (slice.length() < shortest_slice || slice.length() > longest_slice) return Error{EINVAL};
  std::unique_ptr<Policy> policy;
  const Status made = allocating([&] { policy = make_policy(name, slice.length(), seed); });
  return made ? set_policy(std::move(policy)) : made;
}

}  // namespace weft
