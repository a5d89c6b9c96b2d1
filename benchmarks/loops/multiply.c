void multiply(int* product, const int* a, const int* b, int n) {
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < n; column++) {
      int sum = 0;
      for (int k = 0; k < n; k++) {
        sum += a[row * n + k] * b[k * n + column];
      }
      product[row * n + column] = sum;
    }
  }
}
