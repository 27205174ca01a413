// Runs a model with one input and one output of int8 on each array in
// input.bin, and writes the results to output.bin.

#include "board.h"
#include "model.h"

static int8_t input[MODEL_INPUT0_COUNT], output[MODEL_OUTPUT0_COUNT];
static _Alignas(MODEL_WORKSPACE_ALIGNMENT) char workspace[MODEL_WORKSPACE_SIZE];

int main(void) {
  while (board_read(input, sizeof input)) {
    if (model_run(input, output, workspace) != 0)
      return 1;
    board_write(output, sizeof output);
  }
  return 0;
}
