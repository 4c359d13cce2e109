// Runs each test in a process of its own. So each finds a kernel that has never started, may set
// signals and limits as it likes, and cannot take the others with it if it crashes or hangs.
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "kernel/support/harness.hpp"

namespace {

constexpr int passed = 77;  // not 0, which a kernel that ends the program too soon would give

class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (!part.failed()) return;
    std::printf("%s:%d: %s\n", part.file_name(), part.line_number(), part.message());
    std::fflush(stdout);
  }
};

bool passes(const std::string& name) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    GTEST_FLAG_SET(filter, name);
    GTEST_FLAG_SET(repeat, 1);
    std::exit(RUN_ALL_TESTS() == 0 ? passed : 1);
  }
  const int status = harness::status_of(child);
  if (WIFEXITED(status) && WEXITSTATUS(status) == passed) return true;
  const char* how = WIFEXITED(status) ? "exit status " : "";
  const std::string why = WIFEXITED(status)             ? std::to_string(WEXITSTATUS(status))
                          : WTERMSIG(status) == SIGALRM ? "it hung"
                                                        : strsignal(WTERMSIG(status));
  std::printf("FAILED (%s%s): --gtest_filter=%s\n", how, why.c_str(), name.c_str());
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest& all = *testing::UnitTest::GetInstance();
  delete all.listeners().Release(all.listeners().default_result_printer());
  all.listeners().Append(new FailurePrinter);
  GTEST_FLAG_SET(repeat, 0);  // only applies the filter
  if (RUN_ALL_TESTS() != 0) return 1;

  const rlimit no_cores = {0, 0};
  setrlimit(RLIMIT_CORE, &no_cores);
  unsetenv("WEFT_CLOCK");
  if (harness::setting("WEFT_TEST_OLD_LINUX", 0)) taps::imitate_old_linux();
  pthread_atfork(nullptr, nullptr, [] { alarm(harness::setting("WEFT_TEST_SECONDS", 60)); });

  int ran = 0, failed = 0;
  for (int s = 0; s < all.total_test_suite_count(); ++s) {
    const testing::TestSuite& suite = *all.GetTestSuite(s);
    for (int t = 0; t < suite.total_test_count(); ++t) {
      const testing::TestInfo& test = *suite.GetTestInfo(t);
      if (!test.should_run() || (failed > 0 && GTEST_FLAG_GET(fail_fast))) continue;
      ++ran;
      if (!passes(std::string(suite.name()) + "." + test.name())) ++failed;
    }
  }
  std::printf("%d of %d tests passed\n", ran - failed, ran);
  return ran == 0 || failed > 0;
}
