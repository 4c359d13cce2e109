// The checks run on a simulated clock, so a busy machine cannot change a verdict. Descriptors are
// real. When the kernel waits in Linux and none is ready, the clock jumps to the end of the wait.
#pragma once

#include <cstdint>

namespace simulation {

using Micros = std::int64_t;
inline constexpr Micros millisecond = 1000, second = 1000 * millisecond;

/// The time since the check began. The kernel's own readings of the clock take 1 microsecond each.
Micros now();

/// As if the running thread had computed for that long.
void compute(Micros time);

/// Has the world outside call `action(argument)` after that long, while the kernel waits.
void after(Micros time, void (*action)(int), int argument = 0);

/// An action: ends the wait with EINTR, as a signal handler would.
void send_signal(int unused);

/// An action: moves CLOCK_REALTIME.
void set_date_forward(int seconds);

/// From here on, gives Linux real time to make a descriptor ready. Only TCP needs that.
void allow_for_tcp();

/// What the kernel has asked of Linux.
struct Usage {
  int clock_readings;
  int looks;  ///< Waits that were over at once.
  int waits;  ///< Those that took time.
  Micros time_waiting;
};
inline Usage usage;

}  // namespace simulation
