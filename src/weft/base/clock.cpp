#include <weft/base/clock.hpp>

#include <cstdlib>
#include <string_view>

#include <weft/base/report.hpp>

namespace weft {

constinit thread_local Nanos virtual_time = 0;

bool virtual_clock_requested() {
  const char* setting = secure_getenv("WEFT_CLOCK");
  const std::string_view name = setting ? setting : "";
  if (!name.empty() && name != "virtual" && name != "real") {
    report("WEFT_CLOCK=%s is neither \"real\" nor \"virtual\"; using the real clock", setting);
  }
  return name == "virtual";
}

}  // namespace weft
