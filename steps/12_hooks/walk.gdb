# Stops each time a thread is about to park for a descriptor.
set print frame-arguments presence
break weft::wait_for_descriptors
run
echo \nThe library has called read for ann, and there is no answer yet. Try:\n
echo \  backtrace       from the library, through the hook, into the kernel\n
echo \  continue        go on to bob's read\n
echo \  weft bt 2       ann, parked inside the library\n
