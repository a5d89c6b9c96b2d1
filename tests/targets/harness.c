/* Runs the functions that instructions_test.cpp generates. It reads one request for each, and
   writes one reply. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { kMemory = 32768, kWatched = 16 };

extern void (*const functions[])(void);
uint64_t inputs[10];
uint64_t outputs[3];
_Alignas(8) unsigned char memory[kMemory];

int main(void) {
  for (int i = 0; i < kMemory; ++i) memory[i] = (unsigned char)(i * 37 + i / 256);
  struct {
    uint64_t function, watch, inputs[10];
  } request;
  while (fread(&request, sizeof request, 1, stdin) == 1) {
    unsigned char before[kWatched];
    memcpy(before, memory + request.watch, kWatched);
    memcpy(inputs, request.inputs, sizeof inputs);
    memset(outputs, 0, sizeof outputs);
    functions[request.function]();
    fwrite(outputs, sizeof outputs, 1, stdout);
    fwrite(memory + request.watch, kWatched, 1, stdout);
    memcpy(memory + request.watch, before, kWatched);
  }
  return 0;
}
