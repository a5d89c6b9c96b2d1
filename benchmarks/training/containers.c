// Counts tokens in hash maps, divides and makes sound, with four of Debian's stb libraries.
#include "../programs/workload.h"

#define STB_C_LEXER_IMPLEMENTATION
#define STB_DIVIDE_IMPLEMENTATION
#define STB_DS_IMPLEMENTATION
#define STB_HEXWAVE_IMPLEMENTATION
#include <stb/stb_c_lexer.h>
#include <stb/stb_divide.h>
#include <stb/stb_ds.h>
#include <stb/stb_hexwave.h>

static int count_names(void) {
  char* text = NULL;
  for (int line = 0; line < 300; line++) {
    char words[100];
    const int size = sprintf(words, "if (v%d >= 0x%x) /* note */ put(\"a\\tb\", 'c', %d.5e1);\n",
                             random_below(90), line, line);
    memcpy(arraddnptr(text, size), words, size);
  }
  arrput(text, 0);
  struct {
    char* key;
    int value;
  }* counts = NULL;
  sh_new_arena(counts);
  char store[100];
  stb_lexer lexer;
  stb_c_lexer_init(&lexer, text, text + arrlen(text) - 1, store, sizeof store);
  while (stb_c_lexer_get_token(&lexer)) {
    if (lexer.token != CLEX_id) continue;
    const int seen = shget(counts, lexer.string);
    shput(counts, lexer.string, seen + 1);
  }
  stb_lex_location end;
  stb_c_lexer_get_location(&lexer, text + arrlen(text) - 1, &end);
  const int result = 1000 * shlen(counts) + end.line_number;
  shfree(counts);
  arrfree(text);
  return result;
}

static int churn(void) {
  struct {
    int key, value;
  }* map = NULL;
  for (int i = 1; i < 3000; i++) {
    const int n = random_below(4000) - 2000, d = 1 + random_below(7);
    const int key = stb_div_floor(n, d) + stb_mod_eucl(n, -d) + stb_mod_floor(n, d);
    if (i % 3 == 0) {
      hmdel(map, key);
    } else {
      hmput(map, key, stb_div_eucl(n, -d));
    }
  }
  const int size = hmlen(map);
  hmfree(map);
  return size;
}

static int play(void) {
  static float samples[1024];
  HexWave wave;
  hexwave_init(16, 8, NULL);
  hexwave_create(&wave, 1, 0.25f, 0.5f, 0.125f);
  int loud = 0;
  for (int note = 1; note <= 8; note++) {
    hexwave_generate_samples(samples, 1024, &wave, note / 200.0f);
    for (int i = 0; i < 1024; i++) loud += samples[i] > 0.3f;
    hexwave_change(&wave, note % 2, note / 10.0f, 0.25f, 0);
  }
  return loud;
}

int main(int argc, char** argv) {
  choose_input(argc, argv);
  const int names = count_names(), keys = churn();
  printf("%d %d %d\n", names, keys, play());
  return 0;
}
