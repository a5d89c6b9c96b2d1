// Handles strings, patterns, sets and streams, with the general utilities of Debian's stb.h.
#define STB_DEFINE
#include <stb/stb.h>

#include "../programs/workload.h"

#define COUNT 200

static char words[COUNT][12], text[COUNT * 13];
static uint32_t checksum;

static void note(uint32_t value) { checksum = mix(checksum, value); }
static void note_text(char* string) { note(string ? stb_hash(string) : 0); }

static void note_and_free(char* string) {
  note_text(string);
  free(string);
}

// Addresses would make the hash tables' work depend on the size of the program.
static void* key(int n) { return (void*)(uintptr_t)(16 + 8 * n); }

static void write_words(void) {
  for (int i = 0; i < COUNT; i++) {
    for (int n = 2 + random_below(7); n-- > 0;) words[i][n] = "abcdeAB1"[random_below(8)];
    strcat(strcat(text, words[i]), i % 9 == 8 ? ",\n" : " ");
  }
}

static void edit_strings(char* word) {
  char path[100], out[100];
  stb_snprintf(path, sizeof path, "  src\\%s/(x, y) \"%s\".tar.c \n", word, word);
  stb_fixpath(path);
  note_text(stb_trimwhite(path));
  note_text(stb_skipnewline(stb_skipwhite(path)));
  note_text(stb_strchr2(path, 'b', 'x'));
  note_text(stb_strrchr2(path, 'c', '/'));
  note_text(stb_strichr(path, 'B'));
  note_text(stb_stristr(path, "AB"));
  note_text(stb_strtok(out, path, "/,"));
  note_text(stb_strtok_keep(out, path, "("));
  note_text(stb_strtok_invert(out, word, "abc"));
  note_text(stb_replaceext(out, path, "o"));
  note_text(stb_replacedir(out, path, "build"));
  note_text(stb_strncpy(out, path, 9));
  note(stb_strscpy(out, word, 6) + stb_prefix_count(word, "abc") + stb_prefix(word, "a"));
  note(stb_suffix(word, "e") + stb_suffixi(word, "b"));
  note_and_free(stb_splitpathdup(path, STB_FILE_EXT));
  note_and_free(stb_substr(path, 7));
  note_and_free(stb_duplower(word));
  note_and_free(stb_dupreplace(path, "a", "<a>"));
  note_and_free(stb_mprintf("%s%s", word, stb_plural(word[1] & 1)));
  stb_replaceinplace(path, "tar", "z");
  stb_tolower(path);
  note_text(stb_shorten_path_readable(path, 20));

  stb__wchar wide[40];
  stb_from_utf8(wide, stb_sprintf("%s \xc3\xa9\xe2\x82\xac", word), 40);
  note_text(stb_to_utf8(out, wide, sizeof out));
}

static void split_text(void) {
  char** (*const splitters[])(char*, char*, int*) = {stb_tokens, stb_tokens_allowempty,
                                                     stb_tokens_stripwhite, stb_tokens_quoted};
  int count, lines[400];
  for (int i = 0; i < 4; i++) {
    free(splitters[i](text, " ,", &count));
    note(count);
  }
  free(stb_tokens_nested("f(a, b), g[c, d], e", ",", &count, "([", ")]"));
  note(count + stb_wordwrap(lines, 200, 40, text));
}

static void match_patterns(void) {
  stb_matcher* pattern = stb_regex_matcher("(a|b)+[c-e]?.*1$");
  stb_matcher* lexer = stb_lex_matcher();
  stb_lex_item(lexer, "[a-e]+", 1);
  stb_lex_item(lexer, "[AB][a-e1]*", 2);
  stb_lex_item_wild(lexer, "1?", 3);
  for (int i = 0, length; i < COUNT; i++) {
    note(stb_matcher_match(pattern, words[i]) + 2 * stb_matcher_find(pattern, words[i]));
    note(stb_lex(lexer, words[i], &length));
    note(stb_wildmatch("a*?e;*1", words[i]) + stb_wildmatchi("*b?a*", words[i]));
    note(stb_wildfind("c?d", words[i]) + stb_wildfindi("B*a", words[i]));
  }
  stb_matcher_free(pattern);
  stb_matcher_free(lexer);
}

static void hash_text(void) {
  unsigned second;
  for (int i = 0; i < COUNT; i++) {
    note(stb_hashlen(words[i], 4) + stb_hash2(words[i], &second) + stb_hash_fast(words[i], 11));
    note(stb_hash_number(second) + stb_rehash_improved(second) + stb_hashptr(key(i)));
  }
  unsigned char digest[20], *bytes = (unsigned char*)text;
  char readable[30] = "";
  stb_sha1(digest, bytes, sizeof text);
  stb_sha1_readable(readable, digest);
  note_text(readable);
  note(stb_crc32(bytes, sizeof text) + stb_adler32(1, bytes, sizeof text));
}

static void fill_maps(void) {
  stb_sdict* names = stb_sdict_new(0);
  stb_idict* numbers = stb_idict_new_size(8);
  stb_ptrmap* pointers = stb_ptrmap_new();
  for (int i = 0; i < 3 * COUNT; i++) {
    const int n = random_below(COUNT);
    void* found;
    stb_int32 number;
    note(stb_sdict_set(names, words[n], key(i)) + stb_sdict_add(names, words[i / 3], key(i)));
    note(stb_idict_set(numbers, n, i) + stb_idict_add(numbers, i, n));
    note(stb_ptrmap_set(pointers, key(n), key(i)) + stb_ptrmap_add(pointers, key(i), key(n)));
    note((uintptr_t)stb_sdict_get(names, words[i / 4]) +
         (uintptr_t)stb_ptrmap_get(pointers, key(n)));
    note(stb_idict_get_flag(numbers, n, &number) + stb_idict_update(numbers, i / 2, n));
    note(stb_sdict_update(names, words[i / 5], key(n)) +
         stb_ptrmap_update(pointers, key(i), key(1)));
    if (i % 3 != 0) continue;
    note((uintptr_t)stb_sdict_change(names, words[n], key(0)));
    note(stb_sdict_remove(names, words[n], &found) + stb_ptrmap_remove(pointers, key(n), &found));
    note(stb_idict_remove(numbers, n, &number));
  }
  note(stb_sdict_count(names) + stb_idict_memory_usage(numbers));
  stb_idict_destroy(stb_idict_copy(numbers));
  stb_ptrmap_destroy(stb_ptrmap_copy(pointers));
  stb_idict_remove_all(numbers);
  stb_sdict_delete(names);
  stb_ptrmap_delete(pointers, NULL);
}

static int hash_word(void* word, unsigned seed) { return stb_hashlen(word, 2) ^ seed; }
static int compare_words(void* a, void* b) { return strncmp(a, b, 2); }

static void fill_sets(void) {
  stb_ps* set = NULL;
  for (int i = 0; i < COUNT; i++) set = stb_ps_add(set, key(i));
  stb_ps* copy = stb_ps_copy(set);
  int count;
  void *list[COUNT], *any;
  for (int i = 0; i < COUNT; i += 3) set = stb_ps_remove(set, key(i));
  note(stb_ps_subset(copy, set) + stb_ps_eq(set, copy) + stb_ps_find(set, key(7)));
  free(stb_ps_getlist(set, &count));
  note(count + stb_ps_writelist(set, list, COUNT));
  while (stb_ps_count(copy) > 0) copy = stb_ps_remove_any(copy, &any);
  stb_ps_delete(set);

  stb_bitset *some = stb_bitset_new(0, 16), *more = stb_bitset_new(0, 16);
  for (int i = 0; i < 100; i++) {
    const int bit = 32 * random_below(16) + random_below(31);
    stb_bitset_setbit(i % 4 ? more : some, bit);
    note(stb_bitset_eq(some, more, 16) + stb_bitset_disjoint(some, more, 16));
    note(stb_bitset_subset(more, some, 16) + stb_bitset_disjoint_0(some, more, 16));
    if (i % 20 == 0) note(stb_bitset_unioneq_changed(more, some, 16));
  }
  free(stb_bitset_union(some, more, 16));

  stb_dupe* repeats = stb_dupe_create(hash_word, compare_words, COUNT, compare_words);
  for (int i = 0; i < COUNT; i++) stb_dupe_add(repeats, words[i]);
  stb_dupe_finish(repeats);
  note(stb_dupe_numsets(repeats) + stb_dupe_set_count(repeats, 0));
  stb_dupe_free(repeats);
}

static void sort_arrays(void) {
  int* numbers = NULL;
  stb_srand(7);
  for (int i = 0; i < COUNT; i++) stb_arr_push(numbers, stb_rand() % 999 + stb_randLCG() % 9);
  stb_arr_insert(numbers, 5, (int)(100 * stb_frand() + 10 * stb_frandLCG()));
  stb_arr_deleten(numbers, 9, 4);
  stb_arr_setlen(numbers, 150);
  stb_shuffle(numbers, 150, sizeof(int), 3);
  stb_reverse(numbers, 150, sizeof(int));
  qsort(numbers, 150, sizeof(int), stb_intcmp(0));
  for (int wanted = 0; wanted < 900; wanted += 37) {
    stb_search search;
    int at = stb_search_binary(&search, 0, 149, 1);
    while (stb_probe(&search, wanted - numbers[at], &at)) note(at);
  }
  qsort(numbers, 150, sizeof(int), stb_intcmprev(0));
  stb_arr_free(numbers);

  void* arena = stb_malloc_global(8);
  for (int i = 4; i < 128; i += 4) {
    void* block = stb_realloc(stb_malloc(arena, i), 2 * i);
    check(stb_malloc_leaf(block, i) && stb_malloc_nofree(block, i) && stb_malloc_raw(block, i),
          "room");
  }
  stb_free(arena);
}

static void calculate(unsigned n) {
  float position = 0, t = n % 100 / 100.0f;
  note(stb_is_prime(n) + stb_is_pow2(n));
  note(stb_bitcount(n) + stb_bitreverse(n) + stb_bitreverse8(n) + stb_lowbit8(n));
  note(stb_log2_floor(n) + stb_log2_ceil(n) + stb_size_varlen(-(int)n) + stb_size_varlen64(n));
  stb_linear_controller(&position, t, 2, 3, 0.25f);
  note(1000 * (position + stb_smoothstep(t) + stb_cubic_bezier_1d(t, 0, 1, 3, 4)));
  note(stb_float_eq(t, 0.5f, 0.1f, 4) + (int)stb_linear_remap(t, 0, 1, 10, 50));
}

static void code_streams(void) {
  static unsigned char packed[2 * sizeof text], unpacked[sizeof text];
  stb_compress_hashsize(1024);
  const unsigned size = stb_compress(packed, (unsigned char*)text, sizeof text);
  check(stb_decompress(unpacked, packed, size) == sizeof text, "decompressing");
  check(!memcmp(text, unpacked, sizeof text), "the round trip");

  stb_arith coder;
  stb_arith_init_encode(&coder, stb_openf(fmemopen(packed, sizeof packed, "w")));
  for (int i = 0; i < 500; i++) {
    stb_arith_encode(&coder, 200, 1, text[i]);
    stb_arith_encode_log2(&coder, 7, 1, text[i]);
  }
  stb_close(stb_arith_encode_close(&coder));
  stbfile* in = stb_open_inbuffer(packed, 100);
  note(stb_getdata(in, unpacked, 50));
  note(stb_size(in) + stb_tell(in));
  note(stb_getc(in));
  stb_close(in);

  FILE* file = fmemopen(packed, sizeof packed, "w+");
  for (int i = 0; i < 50; i++) {
    stb_fput_varlen(file, i * i * i - 900);
    stb_fput_varlen64(file, (stb_uint64)i << i);
    stb_fput_ranged(file, i, 0, 70 * i + 1);
  }
  rewind(file);
  for (int i = 0; i < 50; i++) {
    note(stb_fget_varlen(file));
    note(stb_fget_varlen64(file));
    note(stb_fget_ranged(file, 0, 70 * i + 1));
  }
  fclose(file);
}

int main(int argc, char** argv) {
  choose_input(argc, argv);
  write_words();
  for (int i = 0; i < COUNT; i++) edit_strings(words[i]);
  for (int i = 0; i < COUNT; i++) calculate(1 + random_below(60000));
  split_text();
  match_patterns();
  hash_text();
  fill_maps();
  fill_sets();
  sort_arrays();
  code_streams();
  printf("%08x\n", (unsigned)checksum);
  return 0;
}
