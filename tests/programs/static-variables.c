/* Statics whose addresses stay inside the accesses to them, and every way for one to get out. */
#include <stdio.h>
#include <string.h>
static int hidden = 3, never_stored[3] = {5, 6, 7}, table[4];
static int passed, chosen_a, chosen_b, in_initializer, as_number, copied[2], walked[3];
static int *const pointer = &in_initializer;
static void bump(void) { hidden++; }
__attribute__((noinline)) static int store_then_read(int *p, int which) {
    int before = hidden + passed + chosen_a + in_initializer + as_number + copied[1] + walked[2];
    *p += 100;
    table[which & 3] = never_stored[which % 3];
    if (which == 2) bump();
    return hidden + passed + chosen_a + in_initializer + as_number + copied[1] + walked[2] - before + table[2];
}
int main(int argc, char **argv) {
    int local = 0, *p = walked;
    (void)argv;
    for (int i = 0; i < argc + 1; i++) p++;
    printf("%d ", store_then_read(&local, 2));
    printf("%d ", store_then_read(&passed, 0));
    printf("%d ", store_then_read(argc ? &chosen_a : &chosen_b, 1));
    printf("%d ", store_then_read(pointer, 0));
    printf("%d ", store_then_read((int *)((unsigned long)&as_number ^ (argc - 1)), 0));
    printf("%d ", store_then_read((int *)memset(copied, 0, sizeof copied) + 1, 0));
    printf("%d\n", store_then_read(p, 0));
    return 0;
}
