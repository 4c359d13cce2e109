// main posts two letters to a box that holds one, and two readers take one each. With the argument
// `if`, a reader waits only once. With `while`, it waits for as long as it has to.
#include <assert.h>
#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int letters, looks_again;

static void post(void) {
  pthread_mutex_lock(&lock);
  while (letters == 1) pthread_cond_wait(&changed, &lock);
  letters = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
}

static void* reader(void* unused) {
  pthread_mutex_lock(&lock);
  if (looks_again) {
    while (letters == 0) pthread_cond_wait(&changed, &lock);
  } else {
    if (letters == 0) pthread_cond_wait(&changed, &lock);
  }
  assert(letters == 1);
  letters = 0;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
  return unused;
}

int main(int argc, char** argv) {
  looks_again = argc < 2 || strcmp(argv[1], "if") != 0;
  pthread_t readers[2];
  for (int i = 0; i < 2; ++i) pthread_create(&readers[i], NULL, reader, NULL);
  for (int i = 0; i < 2; ++i) post();
  for (int i = 0; i < 2; ++i) pthread_join(readers[i], NULL);
  return 0;
}
