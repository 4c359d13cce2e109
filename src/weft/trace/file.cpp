#include <weft/trace/file.hpp>

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <utility>

#include <weft/base/clock.hpp>
#include <weft/base/report.hpp>
#include <weft/base/result.hpp>
#include <weft/trace/settings.hpp>

namespace weft::trace {
namespace {

constexpr unsigned max_modules = 32;
constexpr std::uint64_t first_slots = 256;

// Locks on two bytes of each file. They last until its last mapping and descriptor go.
enum LockByte { deciding, in_use };

bool lock(int fd, LockByte byte, short type, int command) {
  struct flock range = {};
  range.l_type = type;
  range.l_start = byte;
  range.l_len = 1;
  while (fcntl(fd, command, &range) != 0) {
    if (errno != EINTR) return errno != EAGAIN;  // a file system without locks has no rivals
  }
  return true;
}

// Not on the stack, which may be a small one. Empty, and so no file, if memory has run out.
std::string sibling_path(unsigned number) {
  std::string path;
  allocating([&] { path = std::string(settings().path) + "." + std::to_string(number); });
  return path;
}

// Opens a file that is empty or holds a trace, and reads its header. Returns what went wrong.
const char* open_trace(const char* path, int flags, int& fd, Header& header) {
  struct stat status = {};
  header = {};
  fd = ::open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | flags, 0666);
  if (fd >= 0 && fd <= STDERR_FILENO) {  // or a program run with `>&-` would print into the trace
    ::close(std::exchange(fd, fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  }
  if (fd < 0 || fstat(fd, &status) != 0) return std::strerror(errno);
  if (!S_ISREG(status.st_mode)) return "it is not a regular file";
  lock(fd, deciding, F_WRLCK, F_OFD_SETLKW);
  if (pread(fd, &header, sizeof header, 0) == 0) return nullptr;
  return std::memcmp(header.magic, magic, sizeof magic) == 0
             ? nullptr
             : "it holds something other than a trace, which would be lost";
}

// Calls test(path, fd) for each sibling that is still that of the run, until one gives false.
template <class Test>
bool all_siblings(const Header& first, Test test) {
  bool all = true;
  for (unsigned number = 1; all && number <= first.siblings; ++number) {
    int fd = -1;
    Header sibling{};
    const std::string path = sibling_path(number);
    if (!open_trace(path.c_str(), 0, fd, sibling) && sibling.run == first.run) all = test(path, fd);
    ::close(fd);
  }
  return all;
}

// A run is finished when none of its files has a writer. If so, `fd` is left locked for ours.
bool take_if_finished(int fd, const Header& first) {
  const auto take = [](const std::string& /*path*/, int file) {
    return lock(file, in_use, F_WRLCK, F_OFD_SETLK);
  };
  return take({}, fd) && all_siblings(first, take);
}

// Called for the program and for each of its libraries.
int add_module(dl_phdr_info* info, std::size_t /*size*/, void* mapped_header) {
  auto* header = static_cast<Header*>(mapped_header);
  Module& module = reinterpret_cast<Module*>(header + 1)[header->modules];
  module = {info->dlpi_addr, UINT64_MAX, 0, 0, ""};
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const auto& segment = info->dlpi_phdr[i];
    if (segment.p_type != PT_LOAD) continue;
    module.start = std::min<std::uint64_t>(module.start, module.bias + segment.p_vaddr);
    module.end = module.bias + segment.p_vaddr + segment.p_memsz;
  }
  struct stat status = {};
  char* path = realpath(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", nullptr);
  if (path && stat(path, &status) == 0) {
    std::snprintf(module.path, sizeof module.path, "%s", path);
    module.modified = status.st_mtim.tv_sec * one_second + status.st_mtim.tv_nsec;
    ++header->modules;
  }
  std::free(path);
  return sizeof(Header) + (header->modules + 1) * sizeof(Module) > header->records_offset;
}

// Writing to a mapped page that the disk has no room for would kill the program, and so would
// going past RLIMIT_FSIZE. So space is taken first, where failure is only an error.
int reserve(int fd, std::uint64_t from, std::uint64_t to) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && to > limit.rlim_cur) return EFBIG;
  int error = EINTR;
  while (error == EINTR) {
    error = posix_fallocate(fd, static_cast<off_t>(from), static_cast<off_t>(to - from));
  }
  return error;
}

void complain_once(unsigned sibling, const char* why, const char* consequence) {
  static std::atomic_flag complained;
  if (complained.test_and_set()) return;
  report("cannot write the trace %s%s%.0u: %s; %s", settings().path, sibling ? "." : "", sibling,
         why, consequence);
}

}  // namespace

bool File::open() {
  if (!*settings().path) return false;
  Header fresh{};
  std::memcpy(fresh.magic, magic, sizeof magic);
  const char* failure = claim(fresh);
  if (!failure) failure = map(fresh);
  lock(fd_, deciding, F_UNLCK, F_OFD_SETLK);
  if (!failure) return true;
  complain_once(number_, failure, "going on without it");
  ::close(std::exchange(fd_, -1));
  return false;
}

// Takes the first file, unless it holds a run that this one is part of or that is still going.
const char* File::claim(Header& fresh) {
  Header old{};
  if (const char* failure = open_trace(settings().path, O_CREAT, fd_, old)) return failure;
  // Only a program's first file may replace a run: any that it finds later is newer than itself.
  static std::atomic_flag claimed_before;
  const bool joins =
      (claimed_before.test_and_set() && old.version != 0) || old.run == settings().run;
  if (joins || !take_if_finished(fd_, old)) {
    fresh.run = old.run;
    return claim_sibling(old.siblings);
  }
  fresh.run = settings().run;
  all_siblings(old, [](const std::string& path, int /*fd*/) { return unlink(path.c_str()), true; });
  return ftruncate(fd_, 0) == 0 ? nullptr : std::strerror(errno);
}

// Goes from the first file to the next free number. A trace that is there already is another run's.
const char* File::claim_sibling(std::uint32_t last) {
  const int first = std::exchange(fd_, -1);
  const char* failure = nullptr;
  Header found{};
  do {
    ::close(fd_);
    failure = open_trace(sibling_path(++last).c_str(), O_CREAT, fd_, found);
  } while (!failure && (found.version != 0 || !lock(fd_, in_use, F_WRLCK, F_OFD_SETLK)));
  number_ = last;
  if (pwrite(first, &last, sizeof last, offsetof(Header, siblings)) < 0) {
    failure = std::strerror(errno);
  }
  lock(first, deciding, F_UNLCK, F_OFD_SETLK);
  ::close(first);
  return failure;
}

const char* File::map(Header& fresh) {
  unsigned modules = *settings().wrappers != '\0';
  dl_iterate_phdr([](auto*, auto, void* count) { return ++*static_cast<unsigned*>(count), 0; },
                  &modules);
  fresh.version = format_version;
  fresh.records_offset = sizeof(Header) + std::min(modules, max_modules) * sizeof(Module);
  fresh.capacity = (settings().max_size - fresh.records_offset) / sizeof(Record);
  fresh.pid = getpid();
  fresh.tid = gettid();
  fresh.virtual_clock = clock_is_virtual();
  fresh.lineage = lineage();

  slots = first_slots;
  if (const int error = reserve(fd_, 0, fresh.records_offset + slots * sizeof(Record))) {
    [[maybe_unused]] const int emptied = ftruncate(fd_, 0);
    return std::strerror(error);
  }
  struct stat status = {};
  if (pwrite(fd_, &fresh, sizeof fresh, 0) < 0 || fstat(fd_, &status) != 0) {
    return std::strerror(errno);
  }
  inode_ = status.st_ino;
  mapped_size_ = settings().max_size;
  void* memory = mmap(nullptr, mapped_size_, PROT_READ | PROT_WRITE, MAP_SHARED, fd_, 0);
  if (memory == MAP_FAILED) return std::strerror(errno);
  header = static_cast<Header*>(memory);
  ring = reinterpret_cast<Record*>(static_cast<char*>(memory) + fresh.records_offset);
  if (*settings().wrappers) {  // as a module that covers no addresses
    std::memcpy(reinterpret_cast<Module*>(header + 1)[header->modules++].path, settings().wrappers,
                sizeof Module::path);
  }
  dl_iterate_phdr(add_module, header);
  return nullptr;
}

bool File::grow() {
  const std::uint64_t more = std::min({slots, std::uint64_t{1} << 16, header->capacity - slots});
  const std::uint64_t end = header->records_offset + slots * sizeof(Record);
  if (const int error = still_ours() ? reserve(fd_, end, end + more * sizeof(Record)) : EBADF) {
    complain_once(number_, std::strerror(error), "it stays this size, and keeps the newest events");
    header->capacity = slots;
    return false;
  }
  slots += more;
  return true;
}

// A daemon may close every descriptor, and then open a file of its own under our number.
bool File::still_ours() const {
  struct stat status = {};
  return fstat(fd_, &status) == 0 && S_ISREG(status.st_mode) && status.st_ino == inode_;
}

void File::close_descriptor() {
  if (still_ours()) ::close(fd_);
  fd_ = -1;
}

void File::close() {
  if (header) munmap(header, mapped_size_);
  close_descriptor();
  *this = {};
}

}  // namespace weft::trace
