// A fixture for tests that would hang if they failed.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>

class Watchdog : public testing::Test {
 protected:
  Watchdog() {
    const char* seconds = std::getenv("WEFT_TEST_SECONDS");
    alarm(seconds ? std::atoi(seconds) : 60);
  }
  ~Watchdog() override { alarm(0); }
};
