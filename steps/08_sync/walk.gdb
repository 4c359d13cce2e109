# Stops each time the mutex changes hands.
break weft::Mutex::hand_over
run
echo \nann is unlocking the mutex. Try:\n
echo \  weft threads    every thread, and what it waits for\n
echo \  finish          let her hand it over\n
echo \  weft queues     who runs next\n
echo \  continue        go on to the next hand-over; by then ann is a zombie\n
