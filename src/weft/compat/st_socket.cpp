#include <weft/compat/st_socket.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace weft::compat {
namespace {

// The pipes and sockets that the program was started with. Other programs have them too.
class InheritedFiles {
 public:
  InheritedFiles() {
    const KeepErrno keep;
    for (int fd = 0; fd <= STDERR_FILENO; ++fd) add(fd);
    DIR* folder = opendir("/proc/self/fd");
    if (!folder) return;
    while (const dirent* entry = readdir(folder)) {
      if (const int fd = std::atoi(entry->d_name); fd > STDERR_FILENO) add(fd);
    }
    closedir(folder);
  }

  [[nodiscard]] bool contains(int fd) const {
    struct stat status = {};
    if (fstat(fd, &status) != 0) return false;
    return std::count(files_.begin(), files_.begin() + count_, Inode(status.st_dev, status.st_ino));
  }

 private:
  using Inode = std::pair<dev_t, ino_t>;

  void add(int fd) {
    struct stat status = {};
    if (count_ == files_.size() || fstat(fd, &status) != 0) return;
    if (S_ISFIFO(status.st_mode) || (S_ISSOCK(status.st_mode) && fd <= STDERR_FILENO)) {
      files_[count_++] = {status.st_dev, status.st_ino};
    }
  }

  std::array<Inode, 256> files_{};
  std::size_t count_ = 0;
};

// Made before the program's own globals, which may open pipes.
[[gnu::init_priority(101)]] const InheritedFiles inherited_files;

bool make_nonblocking(int fd) {
  int on = 1;
  return ioctl(fd, FIONBIO, &on) == 0;
}

}  // namespace

Result<File> StSocket::open(int fd) {
  const KeepErrno keep;
  int value = 0;
  socklen_t size = sizeof value;
  const bool tcp = getsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &value, &size) == 0;
  if (!tcp && errno == ENOTSOCK) return open_other(fd);
  if (fd <= STDERR_FILENO && inherited_files.contains(fd)) return adopt(fd);
  if (!make_nonblocking(fd)) return Error{errno};
  StSocket made;
  made.fd_ = fd;
  made.kind_ = {.tcp = tcp, .ours = true};
  made.identity_ = new_identity();
  return File(std::move(made));
}

Result<File> StSocket::open_other(int fd) {
  Result<File> file = adopt(fd);
  if (!file || fd <= STDERR_FILENO || isatty(fd) || inherited_files.contains(fd)) return file;
  StSocket own(std::move(*file));
  own.kind_.clear_flag = !(fcntl(fd, F_GETFL) & O_NONBLOCK) && make_nonblocking(fd);
  return File(std::move(own));
}

void StSocket::renew_flag() const {
  if (kind_.clear_flag) make_nonblocking(fd_);
}

}  // namespace weft::compat
