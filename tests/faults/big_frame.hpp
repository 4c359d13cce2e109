#pragma once

#include <alloca.h>

#include <cstddef>

// Moves the stack pointer down by `size`, and writes one byte there.
[[gnu::noinline, gnu::no_sanitize_address]] static void touch_far_end_of_frame(std::size_t size) {
  *static_cast<volatile char*>(alloca(size)) = 1;
}

// The same, compiled without the stack-clash probes that Weft's flags ask for.
void touch_far_end_of_unprobed_frame(std::size_t size);
