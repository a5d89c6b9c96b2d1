// Packs rectangles, finds connected regions and lays out text, with three of Debian's stb libraries.
#include "../libraries/picture.h"

#define STBCC_GRID_COUNT_X_LOG2 6
#define STBCC_GRID_COUNT_Y_LOG2 6
#define STB_CONNECTED_COMPONENTS_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#include <stb/stb_connected_components.h>
#include <stb/stb_easy_font.h>
#include <stb/stb_rect_pack.h>

static uint32_t pack(int heuristic) {
  static stbrp_node nodes[256];
  static stbrp_rect boxes[150];
  stbrp_context context;
  stbrp_init_target(&context, 256, 256, nodes, 256);
  stbrp_setup_heuristic(&context, heuristic);
  for (int i = 0; i < 150; i++) boxes[i] = (stbrp_rect){i, 1 + i % 23, 1 + random_below(30)};
  stbrp_pack_rects(&context, boxes, 150);
  uint32_t checksum = 0;
  for (int i = 0; i < 150; i++) checksum = mix(checksum, boxes[i].x * 256u + boxes[i].y);
  return checksum;
}

static int connect(void) {
  static unsigned char walls[64 * 64];
  for (int i = 0; i < 64 * 64; i++) walls[i] = random_below(10) < 3;
  stbcc_grid* grid = calloc(1, stbcc_grid_sizeof());
  stbcc_init_grid(grid, walls, 64, 64);
  int connected = 0;
  for (int i = 0; i < 40; i++) {
    stbcc_update_grid(grid, i, random_below(64), i % 2);
    connected += stbcc_query_grid_node_connection(grid, 1, i, random_below(64), 60);
  }
  free(grid);
  return connected;
}

static int write_text(void) {
  static float corners[16384];
  char text[] = "Seven bridges, one walk:\nis there a way over each just once? (1736)";
  int total = 0;
  for (int line = 0; line < 30; line++) {
    total += stb_easy_font_print(0, 12.0f * line, text, NULL, corners, sizeof corners);
    total += stb_easy_font_width(text) + stb_easy_font_height(text);
  }
  return total;
}

int main(int argc, char** argv) {
  choose_input(argc, argv);
  const uint32_t lowest = pack(STBRP_HEURISTIC_Skyline_BL_sortHeight);
  const uint32_t tightest = pack(STBRP_HEURISTIC_Skyline_BF_sortHeight);
  printf("%08x %08x %d %d\n", (unsigned)lowest, (unsigned)tightest, connect(), write_text());
  return 0;
}
