#include <weft/trace/settings.hpp>

#include <pthread.h>
#include <sys/random.h>
#include <unistd.h>

#include <atomic>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <weft/base/report.hpp>

namespace weft::trace {
namespace {

std::uint64_t read_max_size() {
  constexpr std::uint64_t usual = 64 << 20, least = 64 << 10, most = std::uint64_t{64} << 30;
  const char* text = secure_getenv("WEFT_TRACE_SIZE");
  if (!text || !*text) return usual;
  char* unit = nullptr;
  const std::uint64_t number = std::strtoull(text, &unit, 10);
  const std::size_t power = std::string_view("\0KMG", 4).find(static_cast<char>(toupper(*unit)));
  if (power <= 3 && (!*unit || !unit[1]) && number <= most >> 10 * power) {
    if (number << 10 * power >= least) return number << 10 * power;
  }
  report("WEFT_TRACE_SIZE=%s is not a size from 64K to 64G; using 64M", text);
  return usual;
}

std::atomic<std::uint64_t> forks_made = 0;
std::uint64_t own_lineage = 0;

void begin_child() {
  const std::uint64_t number = forks_made.exchange(0);
  const bool fits = own_lineage >> (64 - generation_bits) == 0 && number >> generation_bits == 0;
  own_lineage = fits ? own_lineage << generation_bits | number : unknown_lineage;
}

void read_wrappers(Settings& read) {
  const char* text = secure_getenv("WEFT_WRAPPERS");
  constexpr int room = sizeof read.wrappers;
  if (!text || std::snprintf(read.wrappers, room, "%s", text) < room) return;
  report("WEFT_WRAPPERS is longer than %d bytes; going on without it", room - 1);
  *read.wrappers = '\0';
}

Settings read_settings() {
  Settings read{};
  const char* path = secure_getenv("WEFT_TRACE");
  if (!path || !*path) return read;
  char folder[PATH_MAX] = "";
  const bool relative = *path != '/' && getcwd(folder, sizeof folder);
  if (std::snprintf(read.path, PATH_MAX, "%s%s%s", folder, relative ? "/" : "", path) >= PATH_MAX) {
    report("the path in WEFT_TRACE is too long; going on without a trace");
    return {};
  }
  read.max_size = read_max_size();
  read_wrappers(read);
  pthread_atfork([] { ++forks_made; }, nullptr, begin_child);
  if (getrandom(&read.run, sizeof read.run, 0) < 0) read.run = getpid();
  return read;
}

[[gnu::constructor]] void read_at_load() { settings(); }

}  // namespace

const Settings& settings() {
  static const Settings once = read_settings();
  return once;
}

std::uint64_t lineage() { return own_lineage; }

}  // namespace weft::trace
