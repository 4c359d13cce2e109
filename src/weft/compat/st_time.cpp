// st.h: sleeping and telling the time.
#include <atomic>

#include <weft/compat/translate.hpp>
#include <weft/timer/wait.hpp>

using namespace weft;
using namespace weft::compat;

namespace {

std::atomic<st_utime_t (*)()> programs_clock = nullptr;
std::atomic<int> time_cache = 0;

// State Threads counts from 1970, and some programs lean on that. So do we, but without following
// later changes to the wall clock.
st_utime_t to_utime(Nanos time) {
  static const Nanos offset = [] {
    const std::chrono::nanoseconds wall = std::chrono::system_clock::now().time_since_epoch();
    return clock_is_virtual() ? 0 : wall.count() - now();
  }();
  return (static_cast<st_utime_t>(time) + offset) / 1000;
}

}  // namespace

int st_usleep(st_utime_t microseconds) {
  return to_c(sleep_for(from_microseconds(microseconds), WEFT_CALLER));
}

int st_sleep(int seconds) {
  return to_c(sleep_for(seconds < 0 ? forever : std::chrono::seconds(seconds), WEFT_CALLER));
}

st_utime_t st_utime() {
  st_utime_t (*clock)() = programs_clock;
  return clock ? clock() : to_utime(now());
}

st_utime_t st_utime_last_clock() { return programs_clock ? st_utime() : to_utime(idle.last_turn); }

int st_set_utime_function(st_utime_t (*function)()) {
  if (idle.thread) return fail(EINVAL);
  programs_clock = function;
  return 0;
}

time_t st_time() { return time(nullptr); }
int st_timecache_set(int on) { return time_cache.exchange(on != 0); }
