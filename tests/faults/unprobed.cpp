#include "faults/big_frame.hpp"

void touch_far_end_of_unprobed_frame(std::size_t size) { touch_far_end_of_frame(size); }
