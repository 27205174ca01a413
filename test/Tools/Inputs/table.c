#include "decoder.h"
#include "wide.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct share {
  void (*task)(void *, size_t);
  void *closure;
  size_t number;
};

static void *run_share(void *argument) {
  struct share *share = argument;
  share->task(share->closure, share->number);
  return NULL;
}

/* The pool is only a count of the shares that have run. */
static void on_new_threads(void *pool, void (*task)(void *, size_t),
                           void *closure, size_t count) {
  pthread_t threads[WIDE_THREADS];
  struct share shares[WIDE_THREADS];
  assert(count <= WIDE_THREADS);
  for (size_t i = 0; i < count; ++i) {
    shares[i] = (struct share){task, closure, i};
    assert(!pthread_create(&threads[i], NULL, run_share, &shares[i]));
  }
  for (size_t i = 0; i < count; ++i)
    pthread_join(threads[i], NULL);
  *(size_t *)pool += count;
}

static void test_threads(void) {
  static _Alignas(64) char workspace[WIDE_WORKSPACE_SIZE];
  static int32_t x[WIDE_INPUT0_COUNT], y[WIDE_OUTPUT0_COUNT],
      z[WIDE_OUTPUT0_COUNT];
  for (int i = 0; i < WIDE_INPUT0_COUNT; ++i)
    x[i] = i % 1000;
  size_t shares = 0;
  assert(!wide_run_table((void *[]){x, y}, NULL, workspace, on_new_threads,
                         &shares));
  assert(shares == WIDE_THREADS);
  assert(!wide_run(x, z, workspace));
  for (int i = 0; i < WIDE_INPUT0_COUNT; ++i)
    assert(y[i] == x[i] * x[i] && z[i] == y[i]);
}

static void test_cache(void) {
  _Alignas(64) char workspace[DECODER_WORKSPACE_SIZE];
  /* A fill or a copy of the whole cache would fault on its second page. */
  size_t page = sysconf(_SC_PAGESIZE), rows = 2 * page / sizeof(int32_t[4]);
  int32_t *cache =
      mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert(!mprotect(cache, page, PROT_READ | PROT_WRITE));

  int32_t row[] = {1, 2, 3, 4}, sum[4];
  intptr_t used;
  size_t past_shape[] = {rows, 4}, row_shape[] = {1, 4},
         present_shape[] = {rows, 4};
  void *arrays[DECODER_INPUTS + DECODER_OUTPUTS] = {cache, row, &used, sum,
                                                    cache};
  size_t *shapes[] = {past_shape, row_shape, NULL, NULL, present_shape};
  for (used = 0; used < 3; ++used)
    assert(!decoder_run_table(arrays, shapes, workspace, NULL, NULL));
  assert(sum[0] == 3 && sum[3] == 12 && cache[11] == 4 && cache[12] == 0);

  past_shape[0] = present_shape[0] = 3;
  assert(decoder_run_table(arrays, shapes, workspace, NULL, NULL) == 2);
  assert(present_shape[0] == 4 && cache[12] == 0);

  arrays[4] = NULL;
  assert(!decoder_run_table(arrays, shapes, workspace, NULL, NULL));
  assert(sum[3] == 16 && ((int32_t *)arrays[4])[15] == 4);
  free(arrays[4]);
}

int main(void) {
  test_threads();
  test_cache();
}
