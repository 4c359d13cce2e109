// A small program for each milestone, to run and to draw on your kernel. Usage: tour MILESTONE
#include <netinet/in.h>
#include <st.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { millisecond = 1000 };

static st_thread_t start(const char* name, void* (*function)(void*), int joinable) {
  st_thread_t thread = st_thread_create(function, (void*)name, joinable, 0);
  if (!thread) {
    perror("st_thread_create");
    exit(1);
  }
  weft_set_name(thread, name);
  return thread;
}

// Milestones 1 and 2: threads spell their names, a letter to a turn.

static int spellers_done;

static void* spell(void* name) {
  for (const char* letter = name; *letter; ++letter) {
    printf("%s says %c\n", (char*)name, *letter);
    st_thread_yield();
  }
  ++spellers_done;
  return NULL;
}

static void start_spellers(void) {
  start("ant", spell, 0);
  start("ox", spell, 0);
  start("wasp", spell, 0);
}

static void take_turns(void) {
  start_spellers();
  while (spellers_done < 3) st_thread_yield();
  exit(0);  // there is no st_thread_exit yet
}

// Milestone 3: a bell with a longer name sleeps for longer.

static void* ring(void* name) {
  for (int i = 0; i < 2; ++i) {
    st_usleep(strlen(name) * 7 * millisecond);
    printf("%s\n", (char*)name);
  }
  return NULL;
}

static void ring_bells(void) {
  start("ding", ring, 0);
  start("clang", ring, 0);
  start("ting-a-ling", ring, 0);
}

// Milestone 4: tellers pay into one account, and main waits for the money.

static st_mutex_t ledger;
static st_cond_t paid;
static int balance;

static void* pay_in(void* name) {
  st_mutex_lock(ledger);
  const int seen = balance;
  st_usleep(10 * millisecond);
  balance = seen + 10;
  printf("%s makes it %d\n", (char*)name, balance);
  st_cond_signal(paid);
  st_mutex_unlock(ledger);
  return NULL;
}

static void bank(void) {
  ledger = st_mutex_new();
  paid = st_cond_new();
  st_thread_t tellers[3];
  tellers[0] = start("ann", pay_in, 1);
  tellers[1] = start("bob", pay_in, 1);
  tellers[2] = start("cy", pay_in, 1);
  while (balance < 20) st_cond_wait(paid);
  for (int i = 2; i >= 0; --i) st_thread_join(tellers[i], NULL);
  printf("the balance is %d\n", balance);
}

// Milestone 5: a reader waits for a pipe, until it has been silent for too long.

static int pipe_ends[2];

static void* listen_to_pipe(void* name) {
  st_netfd_t in = st_netfd_open(pipe_ends[0]);
  char letter = 0;
  while (st_netfd_poll(in, POLLIN, 50 * millisecond) == 0 && read(pipe_ends[0], &letter, 1) == 1) {
    printf("%s hears %c\n", (char*)name, letter);
  }
  printf("%s gives up: %s\n", (char*)name, strerror(errno));
  st_netfd_close(in);
  return NULL;
}

static void talk_by_pipe(void) {
  if (pipe(pipe_ends) != 0) exit(1);
  start("reader", listen_to_pipe, 0);
  for (const char* letter = "hi"; *letter; ++letter) {
    st_usleep(10 * millisecond);
    if (write(pipe_ends[1], letter, 1) != 1) exit(1);
  }
}

// Milestone 6: main echoes what a client sends over TCP.

static struct sockaddr_in address = {.sin_family = AF_INET};

static void* say_hello(void* name) {
  st_netfd_t server = st_netfd_open(socket(AF_INET, SOCK_STREAM, 0));
  st_connect(server, (struct sockaddr*)&address, sizeof address, ST_UTIME_NO_TIMEOUT);
  for (int i = 0; i < 2; ++i) {
    char reply[8] = "";
    st_usleep(10 * millisecond);
    st_write(server, "hello", 5, ST_UTIME_NO_TIMEOUT);
    st_read(server, reply, sizeof reply - 1, ST_UTIME_NO_TIMEOUT);
    printf("%s hears %s\n", (char*)name, reply);
  }
  st_netfd_close(server);
  return NULL;
}

static void echo(void) {
  const int number = socket(AF_INET, SOCK_STREAM, 0);
  socklen_t size = sizeof address;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (bind(number, (struct sockaddr*)&address, size) != 0 || listen(number, 1) != 0) exit(1);
  getsockname(number, (struct sockaddr*)&address, &size);
  start("client", say_hello, 0);

  st_netfd_t client = st_accept(st_netfd_open(number), NULL, NULL, ST_UTIME_NO_TIMEOUT);
  char bytes[64];
  ssize_t count = 0;
  while ((count = st_read(client, bytes, sizeof bytes, ST_UTIME_NO_TIMEOUT)) > 0) {
    st_write(client, bytes, count, ST_UTIME_NO_TIMEOUT);
  }
}

int main(int argc, char** argv) {
  void (*const tours[])(void) = {take_turns, start_spellers, ring_bells, bank, talk_by_pipe, echo};
  const int milestone = argc == 2 ? atoi(argv[1]) : 0;
  if (milestone < 1 || milestone > 6) {
    fprintf(stderr, "usage: tour MILESTONE, from 1 to 6\n");
    return 2;
  }
  setvbuf(stdout, NULL, _IOLBF, 0);  // so that what is printed outlives a crash
  if (st_init() != 0) return 1;
  tours[milestone - 1]();
  st_thread_exit(NULL);
}
