/// @file
/// Functions of your own that are called at each switch.
#pragma once

namespace weft {

/// A function that a thread calls at a switch. It must not block.
using SwitchCallback = void (*)();
/// Sets the one that a thread calls as it stops, or none if null. Returns the one set before.
SwitchCallback set_switch_out_callback(SwitchCallback callback);
/// Sets the one that a thread calls as it goes on, or none if null. Returns the one set before.
SwitchCallback set_switch_in_callback(SwitchCallback callback);

}  // namespace weft
