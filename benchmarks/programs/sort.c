// Sorts the same keys by quicksort, heapsort, merge sort and radix sort, and records by a
// comparison function.
#include "workload.h"

#define KEYS 8000
#define POINTS 1500

struct point {
  short x, y, z;
  int distance;
};

static int original[KEYS], sorted[KEYS], work[KEYS], spare[KEYS];
static struct point points[POINTS];

static void copy_keys(int* to, const int* from, int count) {
  while (count-- > 0) *to++ = *from++;
}

static void insertion_sort(int* keys, int count) {
  for (int i = 1; i < count; i++) {
    int key = keys[i], j = i;
    for (; j > 0 && keys[j - 1] > key; j--) keys[j] = keys[j - 1];
    keys[j] = key;
  }
}

static int median(int a, int b, int c) {
  if (a < b) return b < c ? b : a < c ? c : a;
  return a < c ? a : b < c ? c : b;
}

// Returns the size of the lower part.
static int partition(int* keys, int count, int pivot) {
  int low = -1, high = count;
  for (;;) {
    do low++;
    while (keys[low] < pivot);
    do high--;
    while (keys[high] > pivot);
    if (low >= high) return high + 1;
    int key = keys[low];
    keys[low] = keys[high];
    keys[high] = key;
  }
}

static void quick_sort(int* keys, int count) {
  while (count > 12) {
    int lower = partition(keys, count, median(keys[0], keys[count / 2], keys[count - 2]));
    quick_sort(keys, lower);
    keys += lower;
    count -= lower;
  }
  insertion_sort(keys, count);
}

static void sift_down(int* heap, int at, int count) {
  int key = heap[at];
  for (int child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && heap[child + 1] > heap[child]) child++;
    if (heap[child] <= key) break;
    heap[at] = heap[child];
  }
  heap[at] = key;
}

static void heap_sort(int* keys, int count) {
  for (int i = count / 2 - 1; i >= 0; i--) sift_down(keys, i, count);
  while (--count > 0) {
    int top = keys[0];
    keys[0] = keys[count];
    keys[count] = top;
    sift_down(keys, 0, count);
  }
}

// The upper run is already in place, at the end of `out`.
static void merge(int* out, const int* lower, int lower_count, int count) {
  int i = 0, j = lower_count;
  while (i < lower_count && j < count) {
    if (out[j] < lower[i]) {
      out[i + j - lower_count] = out[j];
      j++;
    } else {
      out[i + j - lower_count] = lower[i];
      i++;
    }
  }
  copy_keys(out + i + j - lower_count, lower + i, lower_count - i);
}

static void merge_sort(int* keys, int count) {
  if (count < 2) return;
  int half = count / 2;
  merge_sort(keys, half);
  merge_sort(keys + half, count - half);
  copy_keys(spare, keys, half);
  merge(keys, spare, half, count);
}

static void count_digits(int* starts, const int* keys, int count, int shift) {
  for (int digit = 0; digit <= 256; digit++) starts[digit] = 0;
  for (int i = 0; i < count; i++) starts[(keys[i] >> shift & 255) + 1]++;
  for (int digit = 0; digit < 256; digit++) starts[digit + 1] += starts[digit];
}

static void radix_sort(int* keys, int count) {
  int starts[257];
  for (int shift = 0; shift < 24; shift += 8) {
    count_digits(starts, keys, count, shift);
    for (int i = 0; i < count; i++) spare[starts[keys[i] >> shift & 255]++] = keys[i];
    copy_keys(keys, spare, count);
  }
}

static int nearer(const struct point* a, const struct point* b) {
  if (a->distance != b->distance) return a->distance < b->distance;
  return a->x < b->x;
}

static void shell_sort(struct point* items, int count,
                       int (*before)(const struct point*, const struct point*)) {
  for (int gap = 364; gap > 0; gap /= 3) {
    for (int i = gap; i < count; i++) {
      struct point item = items[i];
      int j = i;
      for (; j >= gap && before(&item, &items[j - gap]); j -= gap) items[j] = items[j - gap];
      items[j] = item;
    }
  }
}

static void make_point(struct point* p) {
  p->x = (short)(random_below(2000) - 1000);
  p->y = (short)(random_below(2000) - 1000);
  p->z = (short)(random_below(2000) - 1000);
  p->distance = p->x * p->x + p->y * p->y + p->z * p->z;
}

static void check_sort(void (*sort)(int*, int), const char* name) {
  copy_keys(work, original, KEYS);
  sort(work, KEYS);
  for (int i = 0; i < KEYS; i++) check(work[i] == sorted[i], name);
}

static uint32_t sort_keys(void) {
  uint32_t checksum = 0;
  for (int i = 0; i < KEYS; i++) sorted[i] = original[i] = (int)(next_random() >> 8);
  radix_sort(sorted, KEYS);
  for (int i = 0; i < KEYS; i++) checksum = mix(checksum, (uint32_t)sorted[i]);
  return checksum;
}

static int sort_points(void) {
  for (int i = 0; i < POINTS; i++) make_point(&points[i]);
  shell_sort(points, POINTS, nearer);
  for (int i = 1; i < POINTS; i++) check(!nearer(&points[i], &points[i - 1]), "shell sort");
  return points[POINTS / 2].distance;
}

int main(int argc, char** argv) {
  choose_input(argc, argv);
  printf("keys %08x\n", (unsigned)sort_keys());
  check_sort(quick_sort, "quicksort");
  check_sort(heap_sort, "heapsort");
  check_sort(merge_sort, "merge sort");
  printf("median distance %d\n", sort_points());
  return 0;
}
