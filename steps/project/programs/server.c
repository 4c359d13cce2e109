// An HTTP server with a thread for each connection. It prints its address, which is a free port of
// 127.0.0.1, and gives every request the same page. Usage: server SECONDS
#include <netinet/in.h>
#include <st.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { patience = 10 * 1000 * 1000 };  // with a silent client, in microseconds

static const char page[] =
    "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 24\r\n\r\n"
    "Served by my own kernel\n";

// A request has no body here, so it ends at its first empty line. A read may end anywhere in one.
static void* serve(void* client) {
  static const char empty_line[] = "\r\n\r\n";
  size_t matched = 0;
  char bytes[4096];
  ssize_t count = 0;
  while ((count = st_read(client, bytes, sizeof bytes, patience)) > 0) {
    for (ssize_t i = 0; i < count; ++i) {
      matched = bytes[i] == empty_line[matched] ? matched + 1 : bytes[i] == '\r';
      if (matched < strlen(empty_line)) continue;
      matched = 0;
      if (st_write(client, page, strlen(page), patience) < 0) goto hang_up;
    }
    st_thread_yield();  // or a client that always has more to say would keep the processor
  }
hang_up:
  st_netfd_close(client);
  return NULL;
}

static void die(const char* call) {
  perror(call);
  exit(1);
}

int main(int argc, char** argv) {
  if (argc != 2 || atoi(argv[1]) <= 0) {
    fprintf(stderr, "usage: server SECONDS\n");
    return 2;
  }
  alarm(atoi(argv[1]));  // ends the program, whatever state the kernel is in

  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int number = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(number, (struct sockaddr*)&address, size) != 0) die("bind");
  if (listen(number, SOMAXCONN) != 0) die("listen");
  getsockname(number, (struct sockaddr*)&address, &size);
  printf("http://127.0.0.1:%d/\n", ntohs(address.sin_port));
  fflush(stdout);
  dup2(STDERR_FILENO, STDOUT_FILENO);  // nobody reads past the address, and a kernel may print

  if (st_init() != 0) die("st_init");
  st_netfd_t listener = st_netfd_open(number);
  if (!listener) die("st_netfd_open");
  for (;;) {
    st_netfd_t client = st_accept(listener, NULL, NULL, ST_UTIME_NO_TIMEOUT);
    if (!client) die("st_accept");
    if (!st_thread_create(serve, client, 0, 0)) die("st_thread_create");
  }
}
