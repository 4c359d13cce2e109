#pragma once

#include <weft/task/launch.hpp>

// Prints what a waiting thread costs in memory, and a switch in time, for several stack depths.
void measure(const weft::Options& options);
