# Three stops: a second return, and then a switch made of one. `continue` goes to the next.
tbreak weft_restore
commands
  echo \nStop 1 of 3. weft_save has returned once, and the buffer remembers where.\n
  echo Try:  print *(Buffer*)$rdi   (on aarch64, $x0)\n
  echo `continue` goes to the next stop.\n
end

tbreak swap_buffers
commands
  echo \nStop 2 of 3. main is about to save itself and restore a buffer that nobody saved.\n
  echo Try:  print *from,  print *to\n
end

tbreak swap_buffers if current == 1
commands
  echo \nStop 3 of 3. ping is about to restore main, whose weft_save will return a second time.\n
  echo Try:  print to->pc,  print to->sp,  print $sp\n
end

run
