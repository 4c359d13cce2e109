# Stops at each write, by a client or by the server.
set print frame-arguments presence
break weft::File::write
run
echo \nann is about to send her first word. Try:\n
echo \  weft threads    the clients, and a server thread for each\n
echo \  weft bt 6       a server thread that is parked in read\n
echo \  continue        go on to the next write, which is the echo\n
