#include <weft/base/shutdown.hpp>

#include <pthread.h>

#include <array>
#include <utility>

namespace weft {
namespace {

constinit thread_local std::array<void (*)(), static_cast<int>(Part::count)> stoppers{};

}  // namespace

void at_shutdown(Part part, void (*stop)()) {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void*) { shut_down_parts(); });
    return made;
  }();
  pthread_setspecific(key, &key);  // any value but null makes the key's destructor run
  stoppers[static_cast<int>(part)] = stop;
}

void shut_down_parts() {
  for (auto& stop : stoppers) {
    if (stop) std::exchange(stop, nullptr)();
  }
}

}  // namespace weft
