#include <weft/inspect/symbols.hpp>

#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <weft/base/result.hpp>
#include <weft/trace/settings.hpp>

namespace weft {

bool look_up_symbols = true;

namespace {

// The program or library that holds an address.
struct Binary {
  explicit Binary(const void* address) : offset(reinterpret_cast<std::uintptr_t>(address)) {
    dl_iterate_phdr(
        [](auto* info, auto, void* self) { return +static_cast<Binary*>(self)->is(*info); }, this);
  }

  bool is(const dl_phdr_info& info) {
    for (int i = 0; i < info.dlpi_phnum; ++i) {
      const auto& segment = info.dlpi_phdr[i];
      const std::uintptr_t start = info.dlpi_addr + segment.p_vaddr;
      if (segment.p_type != PT_LOAD || offset - start >= segment.p_memsz) continue;
      offset -= info.dlpi_addr;
      path = *info.dlpi_name ? info.dlpi_name : program;
      return *info.dlpi_name || readlink("/proc/self/exe", program, sizeof program - 1) > 0;
    }
    return false;
  }

  std::uintptr_t offset;
  const char* path = nullptr;
  char program[512] = "";
};

// A program that goes on after the message must not hear of a child that it never made.
struct HideChildren {
  HideChildren() {
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child, &before);
  }
  ~HideChildren() {
    siginfo_t own = {};
    waitid(P_ALL, 0, &own, WEXITED | WNOHANG | WNOWAIT);
    const timespec at_once = {};
    if (own.si_pid == 0) sigtimedwait(&child, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  sigset_t child{}, before{};
};

struct Tool {
  const char* const* command;
  int output;
};

// Raw system calls, since the usual ones may be hooked.
[[gnu::no_sanitize_address]] int become_tool(void* argument) {
  const auto& [command, output] = *static_cast<Tool*>(argument);
  if (output != STDOUT_FILENO) syscall(SYS_dup3, output, STDOUT_FILENO, 0);
  syscall(SYS_fcntl, STDOUT_FILENO, F_SETFD, 0);
  syscall(SYS_close, STDERR_FILENO);
  char* no_environment = nullptr;
  return execvpe(command[0], const_cast<char* const*>(command), &no_environment);
}

// Not posix_spawn, which allocates, and whose child gdb would announce, or follow.
pid_t start_tool(Tool tool) {
  constexpr std::size_t size = 64 << 10;
  void* stack = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED) return -1;
  void* top = static_cast<char*>(stack) + size;
  constexpr int flags = CLONE_VM | CLONE_VFORK | SIGCHLD;
  pid_t child = clone(become_tool, top, flags | CLONE_UNTRACED, &tool);
  if (child < 0) child = clone(become_tool, top, flags, &tool);  // qemu lacks that flag
  munmap(stack, size);
  return child;
}

// Runs a command, and gives `take` the start of each line that it prints.
template <class Take>
void each_line_of(std::initializer_list<const char*> command, Take take) {
  const KeepErrno keep;
  int ends[2];
  if (!look_up_symbols || getauxval(AT_SECURE) || pipe2(ends, O_CLOEXEC) != 0) return;
  const HideChildren hide;
  const pid_t child = start_tool({command.begin(), ends[1]});
  syscall(SYS_close, ends[1]);
  char bytes[512], line[512] = "";
  std::size_t length = 0;
  for (long got = 0;
       (got = TEMP_FAILURE_RETRY(syscall(SYS_read, ends[0], bytes, sizeof bytes))) > 0;) {
    for (long i = 0; i < got; ++i) {
      if (bytes[i] != '\n' && length + 1 < sizeof line) line[length++] = bytes[i];
      if (bytes[i] != '\n') continue;
      line[std::exchange(length, 0)] = '\0';
      take(line);
    }
  }
  syscall(SYS_close, ends[0]);
  if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
}

// Cuts `void (anonymous namespace)::serve<int>(int) const [clone .isra.0]` down to `serve`.
const char* brief(char* name) {
  char* out = name;
  int depth = 0;
  for (const char* in = name; *in; ++in) {
    if (std::strncmp(in, "(anonymous namespace)::", 23) == 0) {
      in += 22;
    } else if (std::strncmp(in, " const", 6) == 0 && in > name && in[-1] == ')') {
      in += 5;
    } else if (std::strchr("(<[", *in)) {
      ++depth;
    } else if (std::strchr(")>]", *in)) {
      --depth;
    } else if (depth == 0) {
      *out++ = *in;
    }
  }
  while (out > name && out[-1] == ' ') --out;
  *out = '\0';
  name[std::strcspn(name, ".")] = '\0';  // C's static local `lock.0`
  const char* space = std::strrchr(name, ' ');
  return space ? space + 1 : name;
}

// As is_users_file in tools/weft/sources.py.
bool is_users(const char* source) {
  if (std::strstr(source, "/usr/include/") || std::strstr(source, "/include/c++/")) return false;
  char umbrella[540];
  const int folder = static_cast<int>(basename(source) - source);
  std::snprintf(umbrella, sizeof umbrella, "%.*s../weft.hpp", folder, source);
  return access(umbrella, F_OK) != 0;
}

// As Wrappers.include in tools/weft/symbols.py.
bool is_wrapper(const char* function, const char* source) {
  for (const char* rest = trace::settings().wrappers; *(rest += std::strspn(rest, ", "));) {
    const int length = static_cast<int>(std::strcspn(rest, ", "));
    char pattern[256];
    std::snprintf(pattern, sizeof pattern, "*/%.*s", length, rest);
    if (fnmatch(pattern + 2, function, 0) == 0 || fnmatch(pattern, source, 0) == 0) return true;
    rest += length;
  }
  return false;
}

}  // namespace

Symbol::Symbol(const void* address) {
  const Binary binary(address);
  if (!binary.path) return;
  each_line_of({"nm", "-CS", "--defined-only", binary.path, nullptr}, [&](char* line) {
    constexpr std::size_t size_at = 17, name_at = 36;  // START SIZE TYPE NAME
    if (*text || std::strlen(line) <= name_at || line[size_at + 1] == ' ') return;
    const std::size_t into = binary.offset - std::strtoull(line, nullptr, 16);
    if (into >= std::strtoull(line + size_at, nullptr, 16)) return;
    offset = into, size = std::strtoull(line + size_at, nullptr, 16);
    std::snprintf(text, sizeof text, "%.96s%s%.0zu", brief(line + name_at), into ? "+" : "", into);
  });
}

// As array_lengths and part_of in tools/weft/symbols.py.
Symbol variable_at(const void* address, std::size_t least_size) {
  Symbol variable(address);
  if (variable.size < 2 * least_size) return variable;
  const Binary binary(address);
  char* const end = variable.text + std::strcspn(variable.text, "+");
  const int length = static_cast<int>(end - variable.text);
  char ask[160], ask_unnamed[160], answer[32];
  std::snprintf(ask, sizeof ask, "print &'%.*s'", length, variable.text);
  std::snprintf(ask_unnamed, sizeof ask_unnamed, "print &'(anonymous namespace)::%.*s'", length,
                variable.text);
  std::snprintf(answer, sizeof answer, ") %#zx ", binary.offset - variable.offset);
  const auto take = [&](char* line) {  // (T (*)[5]) 0x4060 <forks>, or (std::array<T, 5> *) 0x...
    char* const type_end = std::strstr(line, answer);
    if (!type_end) return;
    *type_end = '\0';
    const char* count = std::strstr(line, "= (std::array<") ? std::strrchr(line, ',')
                        : type_end[-1] == ']'               ? std::strchr(line, '[')
                                                            : nullptr;
    const std::size_t elements = count ? std::strtoull(count + 1, nullptr, 10) : 0;
    if (elements < 2 || elements > variable.size) return;
    const std::size_t each = variable.size / elements, rest = variable.offset % each;
    std::snprintf(end, std::end(variable.text) - end, "[%zu]%s%.0zu", variable.offset / each,
                  rest ? "+" : "", rest);
  };
  each_line_of({"gdb", "-nx", "-batch", "-ex", ask, "-ex", ask_unnamed, binary.path, nullptr},
               take);
  return variable;
}

Line::Line(const void* site, bool outermost) {
  const Binary binary(site);
  std::snprintf(text, sizeof text, "%s%s%#zx", binary.path ? basename(binary.path) : "",
                binary.path ? "+" : "", binary.offset);
  if (!binary.path) return;
  char call[20];  // a site is a return address, so the call itself is the byte before
  std::snprintf(call, sizeof call, "%#zx", binary.offset - 1);
  char function[512] = "";  // its line comes before that of its place
  bool found_users = false;
  each_line_of({"addr2line", "-ifC", "-e", binary.path, call, nullptr}, [&](char* line) {
    if (!*function) return void(std::snprintf(function, sizeof function, "%s ", line));
    const AtEnd forget([&] { *function = '\0'; });
    char* colon = std::strrchr(line, ':');
    const long number = colon ? std::strtol(colon + 1, nullptr, 10) : 0;
    if (number == 0 || (is_outside_wrappers && !outermost)) return;
    *colon = '\0';
    is_outside_wrappers = is_users(line) && !is_wrapper(brief(function), line);
    if (found_users && !is_outside_wrappers) return;
    std::snprintf(text, sizeof text, "%.100s:%d", basename(line), static_cast<int>(number));
    found_users = !outermost && is_users(line);
  });
}

}  // namespace weft
