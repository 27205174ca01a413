float count_by_twos(void) {
  static float count;
  return count += 2;
}
