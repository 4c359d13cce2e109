# Notes where low keeps its count, and stops as low's bytes are about to be copied back.
tbreak Counter::step
run
set $low = this
tbreak copy_in
continue
set $count = $low->report.address
break Counter::step
echo \nlow is about to be copied back in. $count is the address of its count. Try:\n
echo \  print *$count           what is at that address now\n
echo \  finish                  let the copy happen, then print it again\n
echo \  continue                go on to the next call of step\n
echo \  weft print high count   high's count, read from its buffer\n
