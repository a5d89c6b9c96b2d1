// A QEMU plugin that counts as tools/icount does, but for each translated block apart, so that one
// run gives every function's share. It writes "address instructions" lines to the file `out=`.
// Debian ships no plugin header, so the entry points are declared here (API version 1).
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct qemu_plugin_tb;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t, void (*)(uint64_t, struct qemu_plugin_tb*));
void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb*, int, void*, uint64_t);
void qemu_plugin_register_atexit_cb(uint64_t, void (*)(uint64_t, void*), void*);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb*);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb*);

int qemu_plugin_version = 1;

struct counter {
  struct counter* next;
  uint64_t address;
  uint64_t instructions;
};

static struct counter* counters;

static void add_counter(uint64_t plugin, struct qemu_plugin_tb* block) {
  enum { kInlineAdd = 0 };
  (void)plugin;
  struct counter* counter = malloc(sizeof *counter);
  if (!counter) abort();
  *counter = (struct counter){counters, qemu_plugin_tb_vaddr(block), 0};
  counters = counter;
  qemu_plugin_register_vcpu_tb_exec_inline(block, kInlineAdd, &counter->instructions,
                                           qemu_plugin_tb_n_insns(block));
}

static void write_counters(uint64_t plugin, void* out) {
  (void)plugin;
  for (const struct counter* c = counters; c; c = c->next) {
    fprintf(out, "%" PRIu64 " %" PRIu64 "\n", c->address, c->instructions);
  }
  fclose(out);
}

int qemu_plugin_install(uint64_t plugin, const void* info, int argc, char** argv) {
  (void)info;
  FILE* out = argc == 1 && strncmp(argv[0], "out=", 4) == 0 ? fopen(argv[0] + 4, "w") : NULL;
  if (!out) return -1;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, add_counter);
  qemu_plugin_register_atexit_cb(plugin, write_counters, out);
  return 0;
}
