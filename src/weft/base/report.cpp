#include <weft/base/report.hpp>

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <weft/base/result.hpp>

namespace weft {
namespace {

// Not fprintf: a stack overflow may have struck while the thread held stderr's lock.
[[gnu::format(printf, 1, 0)]] void print_line(const char* format, va_list arguments) {
  const KeepErrno keep;
  char line[1024] = "weft: ";
  const std::size_t prefix = std::strlen(line);
  std::vsnprintf(line + prefix, sizeof line - prefix, format, arguments);
  const std::size_t length = std::strlen(line);
  line[length] = '\n';
  syscall(SYS_write, STDERR_FILENO, line, length + 1);  // not write(), which may be hooked
}

}  // namespace

void report(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line(format, arguments);
  va_end(arguments);
}

void panic(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line(format, arguments);
  va_end(arguments);
  std::abort();
}

const char* (*name_culprit)() = [] { return "a thread"; };

void blame(const char* deed) { panic("%s %s", name_culprit(), deed); }

}  // namespace weft
