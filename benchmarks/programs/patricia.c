// A routing table in a Patricia trie: insertion, longest-prefix match and removal, checked against
// a linear search.
#include "workload.h"

#define ROUTES 3000
#define LOOKUPS 20000

struct route {
  uint32_t prefix;
  unsigned char length;
  unsigned char removed;
  unsigned short port;
};

// All keys below a node share its first `length` bits.
struct node {
  uint32_t prefix;
  int length;
  const struct route* route;
  struct node* child[2];
};

static struct route routes[ROUTES];
static struct node pool[2 * ROUTES];
static int route_count, pool_used;
static struct node* root;

static uint32_t mask_of(int length) { return length ? 0xffffffffu << (32 - length) : 0; }

static int bit_at(uint32_t key, int position) { return key >> (31 - position) & 1; }

static int common_length(uint32_t a, uint32_t b, int limit) {
  int length = 0;
  for (uint32_t differing = a ^ b; length < limit && !(differing & 0x80000000u); differing <<= 1) {
    length++;
  }
  return length;
}

static struct node* new_node(uint32_t prefix, int length) {
  struct node* n = &pool[pool_used++];
  n->prefix = prefix & mask_of(length);
  n->length = length;
  return n;
}

// The link to the first node on the route's path that is not a proper prefix of it.
static struct node** descend(const struct route* r) {
  struct node** link = &root;
  for (struct node* n; (n = *link) != NULL; link = &n->child[bit_at(r->prefix, n->length)]) {
    if (n->length >= r->length || (r->prefix & mask_of(n->length)) != n->prefix) break;
  }
  return link;
}

static void split(struct node** link, const struct route* r) {
  struct node* old = *link;
  int limit = old->length < r->length ? old->length : r->length;
  int shared = common_length(old->prefix, r->prefix, limit);
  if (shared == old->length) return;
  *link = new_node(r->prefix, shared);
  (*link)->child[bit_at(old->prefix, shared)] = old;
}

// Returns 0 if the prefix is already there.
static int insert(const struct route* r) {
  struct node** link = descend(r);
  if (*link) {
    split(link, r);
    if ((*link)->length < r->length) link = &(*link)->child[bit_at(r->prefix, (*link)->length)];
  }
  if (!*link) *link = new_node(r->prefix, r->length);
  if ((*link)->route) return 0;
  (*link)->route = r;
  return 1;
}

static void remove_route(struct route* r) {
  struct node** link = descend(r);
  struct node* n = *link;
  n->route = NULL;
  r->removed = 1;
  if (!n->child[0] || !n->child[1]) *link = n->child[0] ? n->child[0] : n->child[1];
}

static const struct route* longest_match(uint32_t address) {
  const struct route* best = NULL;
  const struct node* n = root;
  while (n && (address & mask_of(n->length)) == n->prefix) {
    if (n->route) best = n->route;
    n = n->child[bit_at(address, n->length)];
  }
  return best;
}

static const struct route* linear_match(uint32_t address) {
  const struct route* best = NULL;
  for (const struct route* r = routes; r < routes + route_count; r++) {
    if (r->removed || (address & mask_of(r->length)) != r->prefix) continue;
    if (!best || r->length > best->length) best = r;
  }
  return best;
}

static int height(const struct node* n) {
  if (!n) return 0;
  int left = height(n->child[0]), right = height(n->child[1]);
  return 1 + (left > right ? left : right);
}

static void add_routes(void) {
  while (route_count < ROUTES) {
    struct route* r = &routes[route_count];
    r->length = (unsigned char)(8 + random_below(21));
    r->prefix = next_random() & 0xc7ffffffu & mask_of(r->length);
    r->port = (unsigned short)random_below(1000);
    route_count += insert(r);
  }
}

static uint32_t forward_packets(int count) {
  uint32_t checksum = 0;
  for (int i = 0; i < count; i++) {
    uint32_t address = routes[random_below(ROUTES)].prefix;
    address ^= next_random() >> 18;
    const struct route* r = longest_match(address);
    if (i % 1024 == 0) check(r == linear_match(address), "longest match");
    checksum = mix(checksum, r ? r->port : 1000);
  }
  return checksum;
}

int main(int argc, char** argv) {
  choose_input(argc, argv);
  add_routes();
  printf("%d nodes, height %d\n", pool_used, height(root));
  printf("ports %08x\n", (unsigned)forward_packets(LOOKUPS));
  for (int i = 0; i < ROUTES; i += 3) remove_route(&routes[i]);
  printf("after removals %08x\n", (unsigned)forward_packets(LOOKUPS / 2));
  return 0;
}
