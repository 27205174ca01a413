#include "model.h"

#include <assert.h>

int main(void) {
  _Alignas(MODEL_WORKSPACE_ALIGNMENT) char workspace[MODEL_WORKSPACE_SIZE];
  float y[MODEL_OUTPUT0_COUNT];
  const uint8_t codes[] = {0, 10, 11, 255};
  assert(model_run(codes, &(int32_t){10}, y, workspace) == 0);
  assert(y[0] == -5 && y[1] == 0 && y[2] == 0.5 && y[3] == 122.5);
  assert(model_run(codes, &(int32_t){-1}, y, workspace) == 1);
}
