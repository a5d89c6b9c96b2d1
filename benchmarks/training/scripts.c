// Runs as much of the Duktape JavaScript engine as a short script can reach: it calls every
// built-in function, in several ways, and uses most of the language.
#include "/usr/share/duktape/duktape.c"

// Duktape goes first, because it chooses the C library's feature macros.
#include "../programs/workload.h"

static const char script[] =
    "var results = 0, errors = 0;\n"
    "function attempt(f, self, args) {\n"
    "  try { results += typeof f.apply(self, args) === 'undefined' ? 1 : 2; }\n"
    "  catch (error) { errors += error.name.length; } finally { results++; }\n"
    "}\n"
    "function sample() { return {a: [1, 2.5, 'x\\u00e9', null], get b() { return -7; }}; }\n"
    "function text() { return 'Ab c%20\\u0394,1e3 cab'; }\n"
    "function list() { return [3, 1, , 2, 'k']; }\n"
    "function bytes() { return new Uint16Array([1, 2, 300, 4]); }\n"
    "function pass(x) { return x; }\n"
    "var owners = [\n"
    "  [Array.prototype, list], [String.prototype, text], [Object, sample], [Reflect, sample],\n"
    "  [Object.prototype, sample], [Math, sample], [JSON, sample], [CBOR, sample],\n"
    "  [String, text], [Number, text], [Array, list], [Symbol, text], [Buffer, text],\n"
    "  [Number.prototype, function () { return 1234.5678; }],\n"
    "  [Date.prototype, function () { return new Date('2001-02-03T04:05:06.789Z'); }],\n"
    "  [RegExp.prototype, function () { return /(?:[a-c\\d]+|\\u0394)(?=.)\\b\\s*?/gi; }],\n"
    "  [Function.prototype, function () { return pass; }],\n"
    "  [Error.prototype, function () { return new RangeError('far'); }],\n"
    "  [Object.getPrototypeOf(Uint16Array.prototype), bytes],\n"
    "  [DataView.prototype, function () { return new DataView(new ArrayBuffer(16)); }],\n"
    "  [Buffer.prototype, function () { return new Buffer('sixteen bytes ok'); }],\n"
    "  [Boolean.prototype, function () { return new Boolean(1); }], [this, sample]];\n"
    "owners.forEach(function (pair) {\n"
    "  Object.getOwnPropertyNames(pair[0]).forEach(function (name) {\n"
    "    var f = Object.getOwnPropertyDescriptor(pair[0], name).value;\n"
    "    if (typeof f !== 'function' || /^(Date|random|attempt)$|Locale/.test(name)) return;\n"
    "    [[1, 2], [pass, 1], [pair[1](), 'a', {value: 1}], [text(), '$&!']].forEach(\n"
    "        function (args) { attempt(f, pair[1](), args); });\n"
    "  });\n"
    "});\n"
    "['hex', 'base64', 'jx', 'jc'].forEach(function (form) {\n"
    "  var value = form[0] === 'j' ? [sample(), bytes(), NaN, undefined] : text();\n"
    "  attempt(Duktape.dec, null, [form, Duktape.enc(form, value)]);\n"
    "});\n"
    "results += CBOR.decode(CBOR.encode([sample(), 1e100, 0.5, -70000, bytes()])).length;\n"
    "results += JSON.parse(JSON.stringify(sample(), null, 2), function (k, v) { return v; }).b;\n"
    "results += new TextDecoder().decode(new TextEncoder().encode(text())).length;\n"
    "var proxy = new Proxy(sample(), {get: pass, has: pass, ownKeys: Object.keys});\n"
    "outer: for (var key in proxy) {\n"
    "  switch (key) { case 'a': continue outer; default: break outer; }\n"
    "}\n"
    "with (sample()) { do { results += (b >>> 28 ^ ~b << 2) % 5 ** 2; } while (delete a && 0); }\n"
    "results += (function (x) { arguments[0] = 3; return eval('x') + ('a' in proxy); })(1);\n"
    "results += new (pass.bind(null, 1))() instanceof pass;\n"
    "var thread = new Duktape.Thread(function (x) { for (;;) x = Duktape.Thread.yield(x + 1); });\n"
    "results += Duktape.Thread.resume(thread, 1) + Duktape.Thread.resume(thread, 5);\n"
    "Duktape.fin(sample(), function () { results++; });\n"
    "Duktape.compact(owners); Duktape.gc(); Duktape.act(-1); Duktape.info(pass);\n"
    "errors += new Error().stack.length > 0;\n"
    "[results, errors].join();\n";

int main(void) {
  duk_context* context = duk_create_heap_default();
  check(context != NULL, "creating the heap");
  duk_compile_string(context, DUK_COMPILE_EVAL, script);
  duk_dump_function(context);
  duk_load_function(context);
  const int failed = duk_pcall(context, 0);
  printf("%s\n", duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return failed != 0;
}
