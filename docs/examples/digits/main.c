// Classifies ten images, and prints each digit and its scores.

#include "digits.h"

int puts(const char *line);

static const uint8_t file[] = {
#embed "images.npy"
};
enum { count = 10 };

static _Alignas(
    DIGITS_WORKSPACE_ALIGNMENT) char workspace[DIGITS_WORKSPACE_SIZE];

int main(void) {
  const uint8_t *image = file + sizeof file - count * DIGITS_INPUT0_COUNT;
  for (int i = 0; i < count; ++i, image += DIGITS_INPUT0_COUNT) {
    int64_t digit;
    uint8_t scores[DIGITS_OUTPUT1_COUNT];
    if (digits_run(image, &digit, scores, workspace) != 0)
      return 1;

    char line[3 + 3 * DIGITS_OUTPUT1_COUNT] = {'0' + digit, ':'};
    for (int j = 0; j < DIGITS_OUTPUT1_COUNT; ++j) {
      line[2 + 3 * j] = ' ';
      line[3 + 3 * j] = "0123456789abcdef"[scores[j] / 16];
      line[4 + 3 * j] = "0123456789abcdef"[scores[j] % 16];
    }
    puts(line);
  }
  return 0;
}
