/*
 * Keeps the blocks that a derivative frees, for its next tapes.
 *
 * Every block is one of malloc's own. So other code may free what is taken here, and any block may
 * be given back here. Each thread has its own lists, which are freed when it ends.
 */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define MOST_BYTES ((size_t)128 << 20)
#define CLASSES 160

/* A weak definition is never inlined, and all objects of a program or a library share it. */
#define SHARED __attribute__((weak, visibility("hidden"), noinline))

/* The blocks are listed apart from themselves, so that taking one need not wait for its memory. */
struct shelf {
  void **blocks;
  size_t count, room;
  size_t lent; /* No more blocks of a size are kept than have been asked for. */
};
struct pool {
  struct shelf shelves[CLASSES];
  size_t bytes; /* This counts the lists too. */
  enum { UNUSED, OPEN, CLOSED } state;
};
__attribute__((weak, visibility("hidden"))) __thread struct pool __tape_pool;

extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));
extern void *__dso_handle __attribute__((visibility("hidden")));

/* The sizes go up in steps of 16 bytes to 1 KiB, and then in four steps to each power of two. */
static size_t size_of(size_t class) {
  return class < 64 ? 16 * class : (4 + class % 4) << (class / 4 - 8);
}

/* The largest class whose size is at most this. */
static size_t class_within(size_t size) {
  if (size < 1024) return size / 16;
  size_t shift = 61 - __builtin_clzll(size);
  return 4 * (shift + 7) + (size >> shift);
}

static void close_pool(void *given) {
  struct pool *pool = given;
  pool->state = CLOSED;
  for (struct shelf *shelf = pool->shelves; shelf < pool->shelves + CLASSES; shelf++) {
    while (shelf->count) free(shelf->blocks[--shelf->count]);
    free(shelf->blocks);
    *shelf = (struct shelf){0};
  }
}

/* Tells whether the shelf could be given room for more blocks. */
static __attribute__((noinline)) int extend(struct pool *pool, struct shelf *shelf) {
  if (pool->state == UNUSED && __cxa_thread_atexit_impl)
    pool->state = __cxa_thread_atexit_impl(close_pool, pool, &__dso_handle) ? CLOSED : OPEN;
  size_t more = shelf->room / 2 + 16;
  if (pool->state != OPEN || more * sizeof(void *) > MOST_BYTES - pool->bytes) return 0;
  void **blocks = realloc(shelf->blocks, (shelf->room + more) * sizeof(void *));
  if (!blocks) return 0;
  shelf->blocks = blocks, shelf->room += more, pool->bytes += more * sizeof(void *);
  return 1;
}

SHARED void *__tape_malloc(size_t size) {
  if (size - 1 >= MOST_BYTES) return malloc(size);
  size_t class = class_within(size - 1) + 1;
  struct pool *pool = &__tape_pool;
  struct shelf *shelf = pool->shelves + class;
  shelf->lent++;
  if (!shelf->count) return malloc(size_of(class));
  pool->bytes -= size_of(class);
  void **next = shelf->blocks + --shelf->count;
  if (shelf->count >= 8) __builtin_prefetch(next[-8], 1);
  return *next;
}

SHARED void __tape_free(void *block) {
  size_t size = malloc_usable_size(block);
  if (size > MOST_BYTES) return free(block);
  size_t class = class_within(size);
  struct pool *pool = &__tape_pool;
  struct shelf *shelf = pool->shelves + class;
  if (!shelf->lent || (shelf->count == shelf->room && !extend(pool, shelf)) ||
      size_of(class) > MOST_BYTES - pool->bytes)
    return free(block);
  shelf->lent--;
  shelf->blocks[shelf->count++] = block;
  pool->bytes += size_of(class);
}

SHARED void *__tape_realloc(void *block, size_t size) {
  size_t old = malloc_usable_size(block);
  if (size - 1 >= MOST_BYTES / 4) return realloc(block, size);
  if (size <= old) return block;
  void *larger = __tape_malloc(size);
  if (larger && block) memcpy(larger, block, old), __tape_free(block);
  return larger;
}
