// Reads the file that `weft explore -o` writes. docs/explore.md describes it.
#include <link.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <span>
#include <string_view>

#include <weft/explore/plan.hpp>

namespace weft::explore {
namespace {

const char* schedule_path = nullptr;

void stir(std::uint64_t& hash, std::string_view bytes) {
  for (const unsigned char byte : bytes) hash = scramble(hash + byte + 1);
}

// The program comes first. Its notes hold the build id, which the linker derives from its contents.
int stir_notes(dl_phdr_info* program, std::size_t /*size*/, void* hash) {
  for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* bytes = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
    if (segment.p_type == PT_NOTE)
      stir(*static_cast<std::uint64_t*>(hash), {bytes, segment.p_memsz});
  }
  return 1;
}

}  // namespace

std::uint64_t fingerprint(char** arguments) {
  std::uint64_t hash = 0;
  dl_iterate_phdr(stir_notes, &hash);
  while (*arguments && *++arguments) stir(hash, {*arguments, std::strlen(*arguments) + 1});
  return hash;
}

void refuse_schedule(const char* why) {
  std::fflush(nullptr);
  report("cannot follow the schedule %s: %s", schedule_path, why);
  _exit(2);
}

void read_schedule(const char* path, std::uint64_t program, Ledger& ledger) {
  schedule_path = path;
  FILE* file = std::fopen(path, "re");
  if (!file) refuse_schedule(std::strerror(errno));
  Plan& plan = ledger.plan;
  std::uint64_t made_for = 0;
  bool whole = std::fscanf(file,
                           "weft schedule 1 program %" SCNx64 " fair %" SCNu64 " limit %" SCNu64
                           " delay %" SCNd64 " decisions %" SCNu64,
                           &made_for, &plan.fair, &plan.limit, &plan.delay, &plan.decisions) == 5 &&
               plan.decisions <= ledger.given.size() && plan.delay >= 0;
  for (std::uint64_t n = 0; whole && n < plan.decisions; ++n) {
    auto& [thread, turn, site, choice] = ledger.given[n];
    whole =
        std::fscanf(file, " thread %" SCNu64 " turn %" SCNu64 " site %" SCNx64 " picks %" SCNu64,
                    &thread, &turn, &site, &choice) == 4;
  }
  std::fclose(file);
  if (!whole) refuse_schedule("it is damaged, or `weft explore` did not write it");
  if (made_for != program) {
    refuse_schedule("it was made for another program, another build of it, or other arguments");
  }
}

}  // namespace weft::explore
