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
    "results += pass.call(0) !== pass.apply(0, [2]) + Reflect.apply(pass, 0, [3]) + "
    "Date.UTC(0, 0);\n"
    "results += Date.parse('1970-01-01T00:00:01Z') + new Date(1999, 1, 2).getDate();\n"
    "results += Symbol('s').toString().length + bytes().byteLength + bytes().byteOffset;\n"
    "results += ArrayBuffer.isView(Uint8Array.allocPlain(4)) + eval('var \\u0394 = 1; \\u0394');\n"
    "results += (function () { try { return Error().lineNumber; } finally { results++; } })();\n"
    "attempt(function () { sample().absent(); }, null, []);\n"
    "errors += new Error().stack.length > 0;\n"
    "[results, errors].join();\n";

// Looks at every kind of value through the C interface.
static unsigned inspect(duk_context* context, duk_idx_t at) {
  static duk_bool_t (*const tests[])(duk_context*, duk_idx_t) = {duk_is_undefined,
                                                                 duk_is_null,
                                                                 duk_is_boolean,
                                                                 duk_is_number,
                                                                 duk_is_nan,
                                                                 duk_is_string,
                                                                 duk_is_object,
                                                                 duk_is_buffer,
                                                                 duk_is_pointer,
                                                                 duk_is_lightfunc,
                                                                 duk_is_c_function,
                                                                 duk_is_bound_function,
                                                                 duk_is_thread,
                                                                 duk_is_fixed_buffer,
                                                                 duk_is_dynamic_buffer,
                                                                 duk_is_external_buffer,
                                                                 duk_is_valid_index,
                                                                 duk_get_boolean,
                                                                 duk_is_ecmascript_function};
  unsigned seen = duk_get_type(context, at) + duk_get_type_mask(context, at);
  for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) seen = mix(seen, tests[i](context, at));
  seen += duk_get_int(context, at) + duk_get_uint(context, at) + duk_get_error_code(context, at);
  seen += duk_get_int_default(context, at, 1) + duk_get_uint_default(context, at, 2);
  seen += !duk_get_string(context, at) + !duk_get_buffer_data(context, at, NULL);
  seen += !duk_get_pointer(context, at) + !duk_get_heapptr(context, at);
  return seen + !duk_get_c_function(context, at) + duk_equals(context, at, 0);
}

static duk_ret_t twice(duk_context* context) {
  duk_push_int(context, 2 * duk_require_int(context, 0) + duk_opt_int(context, 1, 0));
  return 1;
}

static duk_codepoint_t capital(void* unused, duk_codepoint_t letter) { return letter & ~32; }

static unsigned convert(duk_context* context) {
  duk_size_t size;
  duk_time_components parts;
  duk_require_stack_top(context, 40);
  duk_push_string(context, "-");
  duk_push_string(context, "one");
  duk_push_string(context, "two");
  duk_join(context, 2);
  duk_map_string(context, -1, capital, NULL);
  unsigned seen = duk_char_code_at(context, -1, 2) + *duk_require_lstring(context, -1, &size);
  seen += *duk_opt_string(context, 30, "a") + *duk_get_string_default(context, -1, "b");
  seen += *duk_get_lstring_default(context, -1, &size, "c", 1) + *duk_to_lstring(context, -1, NULL);
  duk_cbor_encode(context, -1, 0);
  seen += !duk_require_buffer_data(context, -1, &size) + !duk_get_buffer(context, -1, NULL);
  duk_cbor_decode(context, -1, 0);
  duk_push_number(context, 70000.5);
  seen += duk_get_number(context, -1) + duk_opt_number(context, -1, 1);
  seen += duk_require_uint(context, -1) + duk_opt_uint(context, -1, 1);
  seen += duk_to_int(context, -1) + duk_to_uint(context, -1);
  seen += duk_to_uint16(context, -1);
  duk_swap(context, -1, -2);
  duk_pull(context, -2);
  duk_to_null(context, -1);
  duk_require_null(context, -1);
  duk_push_heap_stash(context);
  duk_push_global_object(context);
  duk_get_prototype(context, -1);
  duk_seal(context, -3);
  duk_compact(context, -3);
  duk_pop_3(context);
  duk_time_to_components(context, 1e12, &parts);
  return seen + (duk_components_to_time(context, &parts) == 1e12);
}

static unsigned use_the_interface(duk_context* context) {
  unsigned seen = convert(context);
  duk_eval_string(context, "({a: 1.5, b: 'two', c: [3], d: null, e: true, f: Error(), g: text})");
  duk_push_c_function(context, twice, 2);
  duk_put_prop_string(context, -2, "twice");
  duk_push_string(context, "twice");
  duk_push_int(context, 21);
  seen += duk_pcall_prop(context, -3, 1);
  duk_put_prop_index(context, -2, 0);
  duk_enum(context, -1, DUK_ENUM_SORT_ARRAY_INDICES);
  while (duk_next(context, -1, 1)) {
    seen +=
        inspect(context, -1) + duk_has_prop_string(context, -4, duk_require_string(context, -2));
    duk_pop_2(context);
  }
  duk_pop(context);
  seen += duk_del_prop_string(context, -1, "f") + duk_has_prop_index(context, -1, 0);
  duk_json_encode(context, -1);
  duk_json_decode(context, -1);
  duk_freeze(context, -1);
  duk_put_global_string(context, "kept");
  return seen + duk_get_global_string(context, "kept");
}

int main(void) {
  duk_context* context = duk_create_heap_default();
  check(context != NULL, "creating the heap");
  duk_compile_string(context, DUK_COMPILE_EVAL, script);
  duk_dump_function(context);
  duk_load_function(context);
  const int failed = duk_pcall(context, 0);
  printf("%s\n", duk_safe_to_string(context, -1));
  printf("%08x\n", use_the_interface(context));
  duk_destroy_heap(context);
  return failed != 0;
}
