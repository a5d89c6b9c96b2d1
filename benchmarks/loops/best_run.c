int best_run(const int* values, int count, int* end) {
  int best = 0, sum = 0;
  for (int i = 0; i < count; i++) {
    sum += values[i];
    if (sum < 0) sum = 0;
    if (sum > best) {
      best = sum;
      *end = i;
    }
  }
  return best;
}
