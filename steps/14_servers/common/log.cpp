#include "common/log.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <system_error>
#include <utility>

namespace {

int access_log = -1;
int error_log = STDERR_FILENO;

int open_log(const std::string& path) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640);
  if (fd < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + quote(path));
  return fd;
}

// One write to a file opened with O_APPEND, so that lines from different workers never mix.
// epoll cannot wait for a disk: a slow one holds up every thread in this process.
bool append_line(int fd, const std::string& text) {
  char stamp[32];
  tm parts{};
  const std::time_t now = std::time(nullptr);
  std::strftime(stamp, sizeof stamp, "%FT%TZ ", gmtime_r(&now, &parts));
  const std::string line = stamp + std::to_string(getpid()) + " " + text + "\n";
  return write(fd, line.data(), line.size()) == static_cast<ssize_t>(line.size());
}

}  // namespace

void open_logs(const std::string& folder) {
  mkdir(folder.c_str(), 0750);  // if this matters and fails, the next line says so
  access_log = open_log(folder + "/access.log");
  error_log = open_log(folder + "/error.log");
}

void log_access(const std::string& line) {
  static bool working = true;
  if (access_log < 0) return;
  const bool was_working = std::exchange(working, append_line(access_log, line));
  if (was_working && !working) log_error("cannot write to access.log; serving without it");
}

void log_error(const std::string& line) {
  if (!append_line(error_log, line)) append_line(STDERR_FILENO, line);
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char byte : text) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      quoted += static_cast<char>(byte);
    } else {
      char escape[5];
      std::snprintf(escape, sizeof escape, "\\x%02x", byte);
      quoted += escape;
    }
  }
  return quoted + '"';
}
