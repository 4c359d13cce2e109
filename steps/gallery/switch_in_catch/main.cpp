// Each of two threads catches an exception of its own, and lets the other run before it rethrows.
#include <cstdio>

#include <weft/context/context.hpp>

alignas(16) std::byte stack[64 * 1024];
weft::Context contexts[2];
int current = 0;

void yield() {
  weft::Context& from = contexts[current];
  current = 1 - current;
  weft_switch(&from.stack_pointer, &contexts[current].stack_pointer);
}

void fail_slowly(const char* problem) {
  try {
    throw problem;
  } catch (...) {
    yield();  // as writing to a log might
    throw;
  }
}

void other_thread(void* /*unused*/) { fail_slowly("the network is down"); }

int main() {
  contexts[1] = weft::make_context(stack + sizeof stack, other_thread, nullptr);
  try {
    fail_slowly("the disk is full");
  } catch (const char* problem) {
    std::printf("main failed because %s\n", problem);
  }
}
