// Shortest paths in a random road network, by Dijkstra's algorithm with a binary heap, checked
// against the Bellman-Ford algorithm.
#include "workload.h"

#define NODES 600
#define EDGES (NODES * 6)
#define SOURCES 30
#define FAR 0x3fffffff

struct edge {
  struct edge* next;
  int from, to, length;
};

struct node {
  struct edge* edges;
  int distance;
  int previous;
  int position;  // In the heap; 0 when outside it.
};

static struct edge edges[EDGES];
static struct node nodes[NODES];
static int edge_count;
static int heap[NODES + 1], heap_size;

static void add_edge(int from, int to, int length) {
  struct edge* e = &edges[edge_count++];
  e->from = from;
  e->to = to;
  e->length = length;
  e->next = nodes[from].edges;
  nodes[from].edges = e;
}

// A ring keeps every node within reach.
static void build_network(void) {
  for (int i = 0; i < NODES; i++) add_edge(i, (i + 1) % NODES, 50 + random_below(50));
  while (edge_count < EDGES) {
    int from = random_below(NODES);
    int to = random_below(NODES);
    add_edge(from, to, 1 + random_below(200));
  }
}

static void place(int node, int position) {
  heap[position] = node;
  nodes[node].position = position;
}

static void raise_node(int node) {
  int at = nodes[node].position ? nodes[node].position : ++heap_size;
  while (at > 1 && nodes[heap[at / 2]].distance > nodes[node].distance) {
    place(heap[at / 2], at);
    at /= 2;
  }
  place(node, at);
}

static void sink_node(int node) {
  int at = 1;
  for (int child = 2; child <= heap_size; child = 2 * at) {
    if (child < heap_size && nodes[heap[child + 1]].distance < nodes[heap[child]].distance) child++;
    if (nodes[heap[child]].distance >= nodes[node].distance) break;
    place(heap[child], at);
    at = child;
  }
  place(node, at);
}

static int take_nearest(void) {
  int nearest = heap[1];
  sink_node(heap[heap_size--]);
  nodes[nearest].position = 0;
  return nearest;
}

static void relax_edges(int from) {
  for (const struct edge* e = nodes[from].edges; e; e = e->next) {
    int distance = nodes[from].distance + e->length;
    if (distance < nodes[e->to].distance) {
      nodes[e->to].distance = distance;
      nodes[e->to].previous = from;
      raise_node(e->to);
    }
  }
}

static void dijkstra(int source) {
  for (int i = 0; i < NODES; i++) {
    nodes[i].distance = FAR;
    nodes[i].previous = -1;
  }
  nodes[source].distance = 0;
  raise_node(source);
  while (heap_size > 0) relax_edges(take_nearest());
}

static int relax_all(int* distance) {
  int changed = 0;
  for (int i = 0; i < edge_count; i++) {
    int through = distance[edges[i].from] + edges[i].length;
    if (through < distance[edges[i].to]) {
      distance[edges[i].to] = through;
      changed = 1;
    }
  }
  return changed;
}

static void check_distances(int source) {
  int distance[NODES];
  for (int i = 0; i < NODES; i++) distance[i] = i == source ? 0 : FAR;
  while (relax_all(distance)) continue;
  for (int i = 0; i < NODES; i++) check(distance[i] == nodes[i].distance, "distance");
}

static int hops_to(int node) {
  int hops = 0;
  while ((node = nodes[node].previous) >= 0) hops++;
  return hops;
}

static uint32_t summarize(uint32_t checksum) {
  for (int i = 0; i < NODES; i++) {
    checksum = mix(checksum, (uint32_t)(nodes[i].distance * 64 + hops_to(i)));
  }
  return checksum;
}

int main(int argc, char** argv) {
  uint32_t checksum = 0;
  choose_input(argc, argv);
  build_network();
  for (int i = 0; i < SOURCES; i++) {
    int source = random_below(NODES);
    dijkstra(source);
    if (i % 5 == 0) check_distances(source);
    checksum = summarize(checksum);
  }
  printf("%d sources, paths %08x\n", SOURCES, (unsigned)checksum);
  return 0;
}
