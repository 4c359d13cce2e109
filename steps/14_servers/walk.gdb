# Stops as the server makes each reply. The clock is virtual, or every deadline would pass while
# you read.
set environment WEFT_CLOCK virtual
break answer
run
echo \nThe server has read the quick client's first request. Try:\n
echo \  print request.target    what was asked for\n
echo \  backtrace               the whole state of this connection\n
echo \  weft threads            every thread, and what it waits for\n
echo \  continue                the second request, and then the slow client's refusal\n
