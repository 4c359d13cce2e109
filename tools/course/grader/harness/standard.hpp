// The standard headers that the kernel and the checks use. Parsing them is most of the cost of a
// compile, so they are compiled once and kept.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <vector>
