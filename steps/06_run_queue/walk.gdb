# Stops as the cook wakes the first guest.
set print frame-arguments presence
break weft::wake
run
echo \nThe cook is about to wake cy. Try:\n
echo \  weft threads    every thread, and what it waits for\n
echo \  weft bt 4       the stack of cy, who is parked\n
echo \  finish          let wake return\n
echo \  weft queues     the run queue\n
echo \  continue        go on to the next wake\n
