# Notes where low keeps its count, then stops each time a coroutine's bytes are copied back.
tbreak Counter::step
run
set $low = this
break copy_in
continue
set $count = $low->report.address
echo \nlow is about to be copied back in. $count is the address of its count. Try:\n
echo \  weft threads    both coroutines\n
echo \  print *$count   what is at that address now\n
echo \  finish          let the copy happen, then print it again\n
echo \  weft bt 3 full  high's frames, read from its buffer\n
