// A program for test_checkers.py to run under AddressSanitizer and valgrind. It is correct, unless
// its argument asks for a mistake.
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>

#include <weft/weft.hpp>

using namespace std::chrono_literals;

namespace {

volatile int always_fails = EIO;  // volatile, so that the compiler expects descend to return

// Frames with arrays in them, which the sanitizer surrounds with poison.
template <class Function>
[[gnu::noinline]] void descend(int depth, Function at_bottom) {
  char bytes[100];
  std::memset(bytes, depth, sizeof bytes);
  depth == 0 ? at_bottom() : descend(depth - 1, at_bottom);
  if (bytes[depth] != depth) std::abort();
}

[[gnu::noinline]] void use_much_stack() {
  char bytes[8000];
  std::memset(bytes, 1, sizeof bytes);
  asm volatile("" : : "r"(bytes) : "memory");
}

// Like a library that was built without the sanitizer, it does not clear poison for itself.
[[gnu::noinline, gnu::no_sanitize_address]] void use_much_stack_unchecked() {
  char bytes[8000];
  void* (*volatile checked_memset)(void*, int, std::size_t) = std::memset;
  checked_memset(bytes, 1, sizeof bytes);
}

void work(const weft::Options& options) {
  const auto throw_and_catch = [] {
    try {
      descend(3, [] { weft::yield(), weft::Status(weft::Error{always_fails}).check(); });
    } catch (const std::system_error&) {
      weft::sleep_for(1us);
    }
    use_much_stack();
    use_much_stack_unchecked();
  };
  const weft::Task deep = weft::spawn(options, [&] { descend(20, throw_and_catch); });
  const weft::Task shallow = weft::spawn(options, throw_and_catch);

  // Frames that are abandoned, on a stack that is then used again.
  const auto stop_deep_down = [](void*) -> void* {
    return descend(20, [] { weft::suspend(); }), nullptr;
  };
  weft::Thread* abandoned =
      weft::create_thread(stop_deep_down, nullptr, weft::Role::coroutine, options).value();
  weft::resume(*abandoned);
  weft::restart(*abandoned);
  weft::resume(*abandoned);
  weft::release(*abandoned);
  weft::spawn(options, use_much_stack_unchecked).join();
  weft::Coroutine(options, [] { descend(5, [] { weft::suspend(); }); }).resume();
}

// At exit, these hold the only pointers to some memory.
void leave_threads_behind(const weft::Options& options) {
  for (int i = 0; i < 2; ++i) {
    weft::launch(options, [] {
      char* volatile held = new char[64];
      weft::sleep_for(1h);
      delete[] held;
    });
  }
  weft::launch({.name = "it has ended, but is not yet freed", .shared = options.shared}, [] {});
  weft::yield();
}

// NOLINTBEGIN(clang-analyzer-*): the mistakes are the point
void make_mistake(std::string_view mistake) {
  char* volatile block = new char[32];
  if (mistake != "leak") delete[] block;
  weft::yield();
  if (mistake == "use-after-free") block[0] = 1;
  block = nullptr;
  if (mistake == "stack-overrun") {
    char local[8];
    char* volatile end = local + sizeof local;
    weft::yield();
    *end = 1;
  }
}
// NOLINTEND(clang-analyzer-*)

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const bool shared = argv[1] == std::string_view("shared");
  const weft::SharedStacks stacks = shared ? weft::SharedStacks(1) : weft::SharedStacks();
  const weft::Options options = {.shared = stacks};
  work(options);
  weft::spawn(options, [&] { make_mistake(argv[2]), use_much_stack(); }).join();
  leave_threads_behind(options);
  if (argv[2] == std::string_view("exit-from-thread")) weft::spawn([] { std::exit(0); }).join();
}
