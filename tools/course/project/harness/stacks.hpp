// Looking at stacks from outside, with no knowledge of how the kernel made them.
#pragma once

#include <cstddef>
#include <set>

namespace check {

inline constexpr int kibibyte = 1024;

/// An address near the top of the running thread's stack, if called from its start function.
char* stack_here();

/// How far below `place` memory can be written, up to `most`. It changes nothing.
std::size_t writable_below(char* place, std::size_t most);

/// Whether `place` is in a mapping, whatever may be done with it.
bool is_mapped(char* place);

/// Fails if many of the stacks on which 1,000 threads ran, a few at a time, are still there.
void expect_given_back(const std::set<char*>& stacks, const char* threads);

}  // namespace check
