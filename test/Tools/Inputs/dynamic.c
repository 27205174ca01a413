#include "model.h"

#include <assert.h>
#include <stdlib.h>

int main(void) {
  _Alignas(MODEL_WORKSPACE_ALIGNMENT) char workspace[MODEL_WORKSPACE_SIZE];
  const int32_t x[] = {1, 2, 3, 4};
  const size_t two_rows[] = {2, 2}, one_row[] = {1, 2};
  int32_t *y, *z;
  size_t y_shape[2], z_shape[2];
  assert(!model_run(x, two_rows, x, two_rows, &y, y_shape, &z, z_shape,
                    workspace));
  assert(y_shape[0] == 4 && y_shape[1] == 2 && z_shape[0] == 4);
  assert(y[0] == 2 && y[7] == 8 && z[5] == 4);
  free(y);
  free(z);
  assert(
      model_run(x, two_rows, x, one_row, &y, y_shape, &z, z_shape, workspace));
}
