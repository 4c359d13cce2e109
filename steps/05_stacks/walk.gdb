# Three stops: a guard is made, a stack is used again, a guard is hit. `continue` goes to the next.
tbreak weft::install_guard
commands
  echo \nStop 1 of 3. The pool was empty, so a slab was mapped. Its first stack gets a guard.\n
  echo Try:  backtrace,  up,  print count\n
  echo `continue` goes to the next stop.\n
end

tbreak weft::release_stack
commands
  echo \nStop 2 of 3. The diver has finished, and its stack goes into the pool.\n
  echo Try:  print stack,  tbreak weft::acquire_stack,  continue,  and `next` until it returns\n
end

catch signal SIGSEGV
commands
  echo \nStop 3 of 3. The second diver has touched the guard.\n
  echo Try:  backtrace 3,  print $sp,  print stack->low,  frame 1\n
end

run
