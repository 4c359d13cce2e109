// A bounded buffer and a barrier. The exercise is to write them again.
#pragma once

struct buffer;
struct buffer* buffer_new(int capacity);
void buffer_put(struct buffer* buffer, int item);
int buffer_get(struct buffer* buffer);

struct barrier;
struct barrier* barrier_new(int threads);
void barrier_wait(struct barrier* barrier);

// Uses both.
int run_pipeline(void);
