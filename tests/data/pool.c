// Threads take blocks from the launcher's pool, and give some to each other and to libc.
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

#include <pool.c>

enum { THREADS = 4, BLOCKS = 300 };
static char *left[THREADS];

static void *work(void *given) {
  size_t own = (size_t)given;
  char *blocks[BLOCKS];
  for (int round = 0; round < 3; round++) {
    for (size_t n = 0; n < BLOCKS; n++) {
      size_t size = 1 + n * n * (n % 7 ? 1 : 100);
      blocks[n] = __tape_realloc(memset(__tape_malloc(size), n + own, size), 2 * size);
      assert(malloc_usable_size(blocks[n]) >= 2 * size && blocks[n][size - 1] == (char)(n + own));
    }
    for (size_t n = 0; n < BLOCKS; n++) {
      assert(blocks[n][0] == (char)(n + own));
      n % 5 ? __tape_free(blocks[n]) : free(blocks[n]);
      assert(__tape_pool.bytes <= MOST_BYTES);
    }
  }
  void *block = __tape_malloc(5000);
  __tape_free(block);
  assert(__tape_malloc(4999) == block);
  left[own] = block;
  __tape_free(NULL);
  return NULL;
}

int main(void) {
  for (size_t size = 0; size < MOST_BYTES; size += 1 + size / 50)
    assert(size_of(class_within(size)) <= size && size < size_of(class_within(size) + 1));
  pthread_t threads[THREADS];
  for (size_t n = 0; n < THREADS; n++) pthread_create(threads + n, NULL, work, (void *)n);
  for (size_t n = 0; n < THREADS; n++) pthread_join(threads[n], NULL), __tape_free(left[n]);
  struct mallinfo2 heap = mallinfo2();
  assert(heap.uordblks + heap.hblkhd < 1 << 20);
  puts("reused, bounded, freed");
}
