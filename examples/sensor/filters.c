#include "filters.h"

static short median(const short* samples) {
  short sorted[WINDOW];
  for (int i = 0; i < WINDOW; i++) {
    int at = i;
    for (; at > 0 && sorted[at - 1] > samples[i]; at--) sorted[at] = sorted[at - 1];
    sorted[at] = samples[i];
  }
  return sorted[WINDOW / 2];
}

void remove_spikes(short* samples, int count) {
  for (int i = 0; i + WINDOW <= count; i++) samples[i] = median(samples + i);
}

unsigned checksum(const unsigned char* bytes, int count) {
  unsigned crc = 0xffff;
  for (int i = 0; i < count; i++) {
    crc ^= bytes[i] << 8;
    for (int bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
  }
  return crc & 0xffff;
}
