#include <cstdio>

#include <weft/weft.hpp>

int main() {
  weft::Task answer = weft::spawn("worker", [] {
    weft::sleep_for(std::chrono::milliseconds(1));
    return 42;
  });
  std::printf("%d\n", answer.join());
}
