/* Cleaning a sensor's samples, and sealing them for transmission. */
#pragma once

enum { WINDOW = 7 };

/* Replaces each sample by the median of the WINDOW that start with it. */
void remove_spikes(short* samples, int count);

/* The CRC-16 of the CCITT. */
unsigned checksum(const unsigned char* bytes, int count);
