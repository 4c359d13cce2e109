/// @file
/// Functions of your own that are called at each switch.
#pragma once

namespace weft {

/// Each sets a function that a thread calls as it stops, or as it goes on again, and returns the
/// one set before. The function must not block.
using SwitchCallback = void (*)();
SwitchCallback set_switch_out_callback(SwitchCallback callback);
SwitchCallback set_switch_in_callback(SwitchCallback callback);

}  // namespace weft
