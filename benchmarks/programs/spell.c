// A spelling checker: a hashed dictionary of made-up words, suffix stripping, and suggestions for
// misspelt words, checked by edit distance.
#include "workload.h"

#define WORDS 2500
#define BUCKETS 1021
#define LONGEST 20
#define DOCUMENT 2400

struct entry {
  struct entry* next;
  char word[LONGEST];
};

static struct entry entries[WORDS];
static struct entry* buckets[BUCKETS];
static int entry_count;

static char* append(char* to, const char* from) {
  while ((*to = *from++) != '\0') to++;
  return to;
}

static int length_of(const char* word) {
  const char* end = word;
  while (*end) end++;
  return (int)(end - word);
}

static int same_word(const char* a, const char* b) {
  while (*a && *a == *b) a++, b++;
  return *a == *b;
}

static unsigned bucket_of(const char* word) {
  uint32_t hash = 5381;
  for (; *word; word++) hash = hash * 33 ^ (unsigned char)*word;
  return hash % BUCKETS;
}

static const struct entry* look_up(const char* word) {
  const struct entry* e = buckets[bucket_of(word)];
  while (e && !same_word(e->word, word)) e = e->next;
  return e;
}

static void invent_word(char* word) {
  static const char* const onsets[] = {"b", "ch", "d",  "f", "gr", "l",
                                       "m", "n",  "pl", "r", "st", "t"};
  for (int syllables = 2 + random_below(3); syllables > 0; syllables--) {
    word = append(word, onsets[random_below(12)]);
    *word++ = "aeiou"[random_below(5)];
  }
  *word = '\0';
}

static void build_dictionary(void) {
  while (entry_count < WORDS) {
    struct entry* e = &entries[entry_count];
    invent_word(e->word);
    if (look_up(e->word)) continue;
    struct entry** bucket = &buckets[bucket_of(e->word)];
    e->next = *bucket;
    *bucket = e;
    entry_count++;
  }
}

static const char* const suffixes[] = {"s", "ing", "ly", "ness"};

static int is_correct(const char* word) {
  char stem[LONGEST];
  if (look_up(word)) return 1;
  int length = (int)(append(stem, word) - stem);
  for (int i = 0; i < 4; i++) {
    int cut = length - length_of(suffixes[i]);
    if (cut <= 0 || !same_word(word + cut, suffixes[i])) continue;
    stem[cut] = '\0';
    if (look_up(stem)) return 1;
    stem[cut] = word[cut];
  }
  return 0;
}

static const struct entry* try_letters(char* word, int at) {
  for (char letter = 'a'; letter <= 'z'; letter++) {
    word[at] = letter;
    const struct entry* e = look_up(word);
    if (e) return e;
  }
  return NULL;
}

// Tries dropping, changing and adding a letter at one place.
static const struct entry* repair_at(const char* word, int at) {
  char guess[LONGEST];
  const struct entry* e;
  append(guess, word);
  if (word[at]) {
    if ((e = try_letters(guess, at)) != NULL) return e;
    append(guess + at, word + at + 1);
    if ((e = look_up(guess)) != NULL) return e;
  }
  append(guess + at + 1, word + at);
  return try_letters(guess, at);
}

static const struct entry* suggest(const char* word) {
  const struct entry* e = NULL;
  for (int at = length_of(word); at >= 0 && !e; at--) e = repair_at(word, at);
  return e;
}

// Turns one row of the table of edit distances into the next.
static void next_row(int* row, char letter, const char* word) {
  int diagonal = row[0]++;
  for (int j = 0; word[j]; j++) {
    int best = diagonal + (word[j] != letter);
    diagonal = row[j + 1];
    if (diagonal + 1 < best) best = diagonal + 1;
    if (row[j] + 1 < best) best = row[j] + 1;
    row[j + 1] = best;
  }
}

static int edit_distance(const char* a, const char* b) {
  int row[LONGEST], length = length_of(b);
  for (int j = 0; j <= length; j++) row[j] = j;
  while (*a) next_row(row, *a++, b);
  return row[length];
}

static void type_word(char* word) {
  const char* meant = entries[random_below(WORDS)].word;
  int length = (int)(append(word, meant) - word);
  int at = random_below(length);
  switch (random_below(32)) {
    case 0: word[at] = (char)('a' + random_below(26)); break;
    case 1: append(word + at, meant + at + 1); break;
    case 2: append(word + at + 1, meant + at); break;
    case 3:
    case 4:
    case 5: append(word + length, suffixes[at % 4]); break;
    default: break;
  }
}

int main(int argc, char** argv) {
  uint32_t checksum = 0;
  int mistakes = 0;
  choose_input(argc, argv);
  build_dictionary();
  for (int i = 0; i < DOCUMENT; i++) {
    char word[LONGEST];
    type_word(word);
    if (is_correct(word)) continue;
    const struct entry* e = suggest(word);
    check(e && edit_distance(word, e->word) == 1, "suggestion");
    checksum = mix(checksum, (uint32_t)(e - entries));
    mistakes++;
  }
  printf("%d mistakes, suggestions %08x\n", mistakes, (unsigned)checksum);
  return 0;
}
