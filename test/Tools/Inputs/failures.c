#include "heap.h"
#include "indirect.h"
#include "nested.h"

#include <assert.h>

static int is_full;

void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size) {
  return is_full ? NULL : __real_malloc(size);
}

int main(void) {
  _Alignas(64) char workspace[NESTED_WORKSPACE_SIZE + INDIRECT_WORKSPACE_SIZE +
                              HEAP_WORKSPACE_SIZE];
  const int32_t x[] = {1, 2, 3, 4};
  int32_t y;
  assert(nested_run(x, &(intptr_t){5}, &y, workspace) == 1);
  assert(nested_run(x, &(intptr_t){4}, &y, workspace) == 0 && y == 10);

  assert(indirect_run(&(int32_t){12}, &y, workspace) == 1);
  assert(indirect_run(&(int32_t){13}, &y, workspace) == 0 && y == 13);
  assert(indirect_run(&(int32_t){4}, &y, workspace) == 0 && y == 8);

  is_full = 1;
  assert(heap_run(x, (size_t[]){4}, &y, workspace) == 1);
  is_full = 0;
  assert(heap_run(x, (size_t[]){4}, &y, workspace) == 0 && y == 4);
}
