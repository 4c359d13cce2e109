#include <co_routine.h>
#include <unistd.h>

#include <cstdio>

static int answer = 0;

int main() {
  const auto work = [](void*) -> void* {
    co_enable_hook_sys();
    usleep(1000);
    answer *= 2;  // only after main has set it, if the hook parked this coroutine
    return nullptr;
  };
  stCoRoutine_t* coroutine = nullptr;
  co_create(&coroutine, nullptr, work, nullptr);
  weft_name_coroutine(coroutine, "worker");
  co_resume(coroutine);
  answer = 21;
  co_eventloop(
      co_get_epoll_ct(), [](void*) { return answer == 21 ? 0 : -1; }, nullptr);
  std::printf("%d\n", answer);
}
