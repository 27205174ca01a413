// Paints the stack, runs the model, and writes how many bytes that has used.

#include "board.h"
#include "model.h"

static uint8_t image[MODEL_INPUT0_COUNT], scores[MODEL_OUTPUT1_COUNT];
static int64_t digit;
static _Alignas(MODEL_WORKSPACE_ALIGNMENT) char workspace[MODEL_WORKSPACE_SIZE];

int main(void) {
  enum { words = 4096, paint = 0x5EED5EED };
  volatile uint32_t *top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (int i = 1; i <= words; ++i)
    top[-i] = paint;
  if (model_run(image, &digit, scores, workspace) != 0)
    return 1;
  uint32_t used = words;
  while (*(top - used) == paint)
    --used;
  used *= sizeof *top;
  board_write(&used, sizeof used);
  return 0;
}
