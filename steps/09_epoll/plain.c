// O_NONBLOCK and epoll by themselves, on one pipe, with no threads.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

static void look(int set, const char* when) {
  struct epoll_event news;
  if (epoll_wait(set, &news, 1, 10) == 1) {  // room for one report; wait 10 ms at most
    printf("%s: fd %d has%s%s\n", when, news.data.fd, news.events & EPOLLIN ? " EPOLLIN" : "",
           news.events & EPOLLHUP ? " EPOLLHUP" : "");
  } else {
    printf("%s: no news\n", when);
  }
}

int main(void) {
  int ends[2];  // what is written to ends[1] can be read from ends[0]
  if (pipe(ends) != 0) return 1;

  char byte = 0;
  fcntl(ends[0], F_SETFL, fcntl(ends[0], F_GETFL) | O_NONBLOCK);
  if (read(ends[0], &byte, 1) < 0 && errno == EAGAIN) puts("read: EAGAIN");

  const int set = epoll_create1(0);
  struct epoll_event interest = {.events = EPOLLIN | EPOLLET, .data = {.fd = ends[0]}};
  if (set < 0 || epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &interest) != 0) return 1;

  look(set, "empty");
  if (write(ends[1], "x", 1) != 1) return 1;
  look(set, "written");
  look(set, "still unread");
  if (read(ends[0], &byte, 1) != 1) return 1;
  close(ends[1]);
  look(set, "closed");
  return 0;
}
