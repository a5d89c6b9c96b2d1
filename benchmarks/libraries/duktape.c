// Runs a script in the Duktape JavaScript engine, compiled from the source in Debian's duktape-dev.
#include "/usr/share/duktape/duktape.c"

// Duktape goes first, because it chooses the C library's feature macros.
#include "../programs/workload.h"

static const char script[] =
    "function random(n) { seed = seed * 16807 % 2147483647; return seed % n; }\n"
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
    "function primes(limit) {\n"
    "  var crossed = [], found = [];\n"
    "  for (var i = 0; i < limit; i++) crossed.push(false);\n"
    "  for (i = 2; i < limit; i++) {\n"
    "    if (crossed[i]) continue;\n"
    "    found.push(i);\n"
    "    for (var j = i * i; j < limit; j += i) crossed[j] = true;\n"
    "  }\n"
    "  return found;\n"
    "}\n"
    "function Item(id) { this.name = 'item' + id.toString(36); this.weight = random(1000) / 8; }\n"
    "Item.prototype.heavy = function () { return this.weight > 60; };\n"
    "var items = [];\n"
    "for (var i = 0; i < 60; i++) items.push(new Item(random(100000)));\n"
    "items.sort(function (a, b) { return a.weight - b.weight || (a.name < b.name ? -1 : 1); });\n"
    "var text = JSON.stringify(items.filter(function (item) { return item.heavy(); }));\n"
    "var total = JSON.parse(text).reduce(function (sum, item) { return sum + item.weight; }, 0);\n"
    "var names = text.match(/item[a-z0-9]+/g).join(' ').replace(/[aeiou]/g, '').toUpperCase();\n"
    "var caught;\n"
    "try { null.field; } catch (error) { caught = error.name; }\n"
    "[fib(14), primes(1000).length, total.toFixed(2), names.length, names.slice(0, 23), caught]\n"
    "    .join(', ');\n";

int main(int argc, char** argv) {
  choose_input(argc, argv);
  duk_context* context = duk_create_heap_default();
  check(context != NULL, "creating the heap");
  duk_push_int(context, 1 + random_below(60000));
  duk_put_global_string(context, "seed");
  int failed = duk_peval_string(context, script);
  printf("%s\n", duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return failed != 0;
}
