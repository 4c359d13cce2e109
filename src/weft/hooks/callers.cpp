#include <weft/hooks/callers.hpp>

#include <pthread.h>
#include <unwind.h>

#include <cstdint>

#include <weft/hooks/libc.hpp>

// The three members of libstdc++'s __basic_file that make its system calls. Weak, since a program
// may have no streams.
[[gnu::weak]] void stream_read() asm("_ZNSt12__basic_fileIcE6xsgetnEPcl");
[[gnu::weak]] void stream_write() asm("_ZNSt12__basic_fileIcE6xsputnEPKcl");
[[gnu::weak]] void stream_write_two() asm("_ZNSt12__basic_fileIcE8xsputn_2EPKclS2_l");

namespace weft::hooks {
namespace {

// From a call of vfork until that process is seen to run again.
constinit thread_local pid_t vfork_parent = 0;
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { vfork_parent = 0; });

}  // namespace

bool in_vfork_child() {
  if (vfork_parent != 0 && vfork_parent == getpid()) vfork_parent = 0;
  return vfork_parent != 0;
}

bool is_stream_call(Site site) {
  constexpr std::uintptr_t longest_function = 4096;  // spares nearly all calls the search below
  for (void (*function)() : {stream_read, stream_write, stream_write_two}) {
    void* start = reinterpret_cast<void*>(function);
    if (trace::address(site) - trace::address(start) >= longest_function) continue;
    if (_Unwind_FindEnclosingFunction(const_cast<void*>(site)) == start) return true;
  }
  return false;
}

bool in_signal_handler() {
  int interrupted = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* found) {
        _Unwind_GetIPInfo(frame, static_cast<int*>(found));
        return *static_cast<int*>(found) ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &interrupted);
  return interrupted != 0;
}

// Notes the call, and returns libc's vfork.
extern "C" [[gnu::used, gnu::visibility("hidden")]] void* weft_before_vfork() {
  if (!in_vfork_child()) vfork_parent = getpid();
  return reinterpret_cast<void*>(libc().vfork);
}

}  // namespace weft::hooks

// vfork returns twice on one stack, so the child would overwrite the frame of a hook written in
// C++. This one jumps to libc's, and leaves no frame.
asm(R"(
        .pushsection .text
        .globl  vfork
        .type   vfork, %function
        .balign 16
vfork:  .cfi_startproc
)"
#if defined(__x86_64__)
    R"(
        endbr64
        push    %rax
        .cfi_adjust_cfa_offset 8
        call    weft_before_vfork
        pop     %rcx
        .cfi_adjust_cfa_offset -8
        jmp     *%rax
)"
#else
    R"(
        hint    34  // bti c
        str     x30, [sp, -16]!
        .cfi_adjust_cfa_offset 16
        .cfi_rel_offset x30, 0
        bl      weft_before_vfork
        ldr     x30, [sp], 16
        .cfi_adjust_cfa_offset -16
        .cfi_restore x30
        mov     x16, x0
        br      x16
)"
#endif
    R"(
        .cfi_endproc
        .size   vfork, . - vfork
        .popsection
)");
