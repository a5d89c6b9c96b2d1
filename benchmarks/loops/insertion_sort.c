void insertion_sort(int* keys, int count) {
  for (int i = 1; i < count; i++) {
    int key = keys[i];
    int j = i;
    while (j > 0 && keys[j - 1] > key) {
      keys[j] = keys[j - 1];
      j--;
    }
    keys[j] = key;
  }
}
