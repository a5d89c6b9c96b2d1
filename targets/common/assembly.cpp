// Functions and variables in the syntax of the GNU assembler.
#include "targets/common/assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "rtl/error.h"
#include "targets/common/debug_info.h"
#include "targets/common/pattern.h"

namespace rtlcc::targets {

using namespace rtl;

namespace {

bool is_name_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) || c == '_' || c == '.' || c == '$' || byte >= 0x80;
}

std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte < 0x7f && c != '"' && c != '\\') {
      out += c;
    } else {
      out += '\\';
      for (const int shift : {6, 3, 0}) out += static_cast<char>('0' + (byte >> shift & 7));
    }
  }
  return out + '"';
}

// Even within quotes, some assemblers take other punctuation for syntax.
std::string quoted_symbol(std::string_view name) {
  const auto is_safe = [](char c) {
    return is_name_character(c) || std::string_view(" +-*/:=@").find(c) != std::string_view::npos;
  };
  if (!std::ranges::all_of(name, is_safe)) {
    throw InputError("the name " + quoted(name) +
                     " has a character that the assembler cannot take");
  }
  return '"' + std::string(name) + '"';
}

void write_section(std::string_view name, std::string_view attributes, std::string& out) {
  out += fmt::format("\t.section {},{}\n", symbol_text(name), attributes);
}

void write_alignment(int align, std::string& out) {
  if (align > 1) out += fmt::format("\t.balign {}\n", align);
}

void write_linkage(const std::string& name, const Linkage& linkage, std::string& out) {
  constexpr const char* kVisibility[] = {"", "hidden", "protected", "internal"};
  if (linkage.binding == Binding::Global) out += fmt::format("\t.globl {}\n", name);
  if (linkage.binding == Binding::Weak) out += fmt::format("\t.weak {}\n", name);
  if (linkage.visibility != Visibility::Default) {
    out += fmt::format("\t.{} {}\n", kVisibility[static_cast<int>(linkage.visibility)], name);
  }
}

// Enters a function in the list of those that run before or after main.
void write_hook(std::string_view array, std::optional<int> priority, const Function& fn,
                std::string& out) {
  constexpr int kNoPriority = 65535;
  if (!priority) return;
  const int bytes = bytes_of(fn.target().machine().word);
  const std::string suffix = *priority == kNoPriority ? "" : fmt::format(".{:05}", *priority);
  out += fmt::format("\t.section .{0}{1},\"aw\",%{0}\n\t.balign {2}\n\t.{2}byte {3}\n", array,
                     suffix, bytes, symbol_text(fn.name()));
}

void write_variable_section(const Variable& v, const EmitOptions& options, std::string& out) {
  const bool zero = v.pointers.empty() && v.bytes.find_first_not_of('\0') == std::string::npos;
  const bool constant = v.read_only && (v.pointers.empty() || !options.position_independent);
  std::string name = v.linkage.section;
  if (name.empty()) {
    if (v.thread_local_storage) {
      name = zero ? ".tbss" : ".tdata";
    } else if (v.read_only) {
      name = constant ? ".rodata" : ".data.rel.ro";
    } else {
      name = zero ? ".bss" : ".data";
    }
    if (options.data_sections) name += "." + v.name;
  }
  const auto within = [&](std::string_view family) {
    return name == family || name.starts_with(std::string(family) + ".");
  };
  const char* flags = v.thread_local_storage ? "awT" : constant ? "a" : "aw";
  // The assembler knows the types of the other special names, such as .init_array.
  const char* type = within(".bss") || within(".tbss") ? ",%nobits" : "";
  write_section(name, fmt::format("\"{}\"{}", flags, type), out);
}

// Writes the initial bytes from `from` up to `to`.
void write_bytes(const Variable& v, std::int64_t from, std::int64_t to, std::string& out) {
  constexpr std::size_t kLine = 64;
  std::string_view bytes = v.bytes;
  bytes = bytes.substr(std::min<std::size_t>(from, bytes.size()), to - from);
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  for (std::size_t at = 0; at < bytes.size(); at += kLine) {
    out += "\t.ascii " + quoted(bytes.substr(at, kLine)) + '\n';
  }
  const std::int64_t zeros = to - from - static_cast<std::int64_t>(bytes.size());
  if (zeros > 0) out += fmt::format("\t.zero {}\n", zeros);
}

void write_variable(const Variable& v, const EmitOptions& options, std::string& out) {
  const std::string name = symbol_text(v.name);
  write_linkage(name, v.linkage, out);
  if (v.linkage.binding == Binding::Common) {
    out += fmt::format("\t.comm {}, {}, {}\n", name, v.size, v.linkage.align);
    return;
  }
  write_variable_section(v, options, out);
  write_alignment(v.linkage.align, out);
  if (!v.name.starts_with(".L")) {
    out += fmt::format("\t.type {0}, %object\n\t.size {0}, {1}\n", name, v.size);
  }
  out += name + ":\n";
  std::int64_t at = 0;
  for (const Pointer& pointer : v.pointers) {
    write_bytes(v, at, pointer.offset, out);
    const std::string minus = pointer.minus.empty() ? "" : "-" + symbol_text(pointer.minus);
    out += fmt::format("\t.{}byte {}{}\n", pointer.size,
                       symbol_text(pointer.symbol, pointer.addend), minus);
    at = pointer.offset + pointer.size;
  }
  write_bytes(v, at, v.size, out);
}

// What makes a label private to a function.
std::string label_suffix(const Function& fn) {
  std::string suffix = ".";
  for (const char c : fn.name()) {
    suffix += is_name_character(c) ? std::string(1, c) : fmt::format(".{}.", int{c});
  }
  return suffix;
}

std::pair<std::uint32_t, std::uint32_t> place(const Counter& c) { return {c.block, c.position}; }

}  // namespace

std::string symbol_text(std::string_view name, std::int64_t addend) {
  const bool plain = !name.empty() && !std::isdigit(static_cast<unsigned char>(name[0])) &&
                     std::ranges::all_of(name, is_name_character);
  std::string text = plain ? std::string(name) : quoted_symbol(name);
  if (addend != 0) text += fmt::format("{:+}", addend);
  return text;
}

CounterMap::CounterMap(const Instrumentation& instrumentation)
    : symbol_(instrumentation.symbol),
      counters_(instrumentation.counters.begin(), instrumentation.counters.end()) {
  std::ranges::stable_sort(counters_, {}, place);
}

std::span<const Counter> CounterMap::before(const Function& fn, Label block,
                                            std::uint32_t at) const {
  if (counters_.empty() || (at == fn.block(block).stop && !fn.falls_through(block))) return {};
  const auto wanted = place({block, at - fn.block(block).first});
  return {std::ranges::lower_bound(counters_, wanted, {}, place),
          std::ranges::upper_bound(counters_, wanted, {}, place)};
}

BodyWriter::BodyWriter(const Function& fn, const CounterMap& counters, std::string& out)
    : fn_(fn), counters_(counters), out_(out), label_suffix_(label_suffix(fn)) {}

std::string BodyWriter::label(char kind, std::size_t number) const {
  return std::string(".L") + kind + std::to_string(number) + label_suffix_;
}

void BodyWriter::line(std::string_view text) {
  out_ += '\t';
  out_ += text;
  out_ += '\n';
}

void BodyWriter::lines(std::string_view text) {
  for_each_piece(text, '\n', [&](std::string_view piece) { line(piece); });
}

void BodyWriter::define(const std::string& name) { out_ += name + ":\n"; }

std::uint32_t BodyWriter::asm_serial(InsnId id) const {
  return static_cast<std::uint32_t>(symbol(Mode::I32, fn_.name())->hash >> 34) + id;
}

void BodyWriter::write_origin(Origin origin) {
  if (origin.line == 0 || (origin.line == origin_.line && origin.file == origin_.file)) return;
  origin_ = origin;
  out_ += fmt::format("\t.loc {} {}\n", origin.file + 1, origin.line);
}

void BodyWriter::write(bool debug, CallFrames::Numbering numbering) {
  std::optional<CallFrames> frames;
  if (debug) frames.emplace(fn_, numbering);
  std::vector<bool> targeted(fn_.block_count());
  for (const Label block : fn_.labels()) {
    for (const Label target : fn_.targets(block)) targeted[target] = true;
  }
  for (const Label block : fn_.labels()) {
    const auto count_before = [&](std::uint32_t at) {
      for (const Counter& c : counters_.before(fn_, block, at)) {
        write_counter(symbol_text(counters_.symbol()), 8 * c.index);
      }
    };
    if (const Expr address = fn_.block(block).address) define(symbol_text(address->name()));
    if (targeted[block]) define(label(block));
    if (frames) frames->enter(block, out_);
    for (const InsnId id : fn_.block(block).insns()) {
      if (fn_.rtl(id)->has(kHasPseudo)) {
        throw InputError("code for more registers than the machine has cannot be emitted (-fregs)");
      }
      count_before(id);
      if (debug) write_origin(fn_.insn(id).origin);
      write_insn(block, id);
      if (frames) frames->pass(fn_.rtl(id), out_);
    }
    count_before(fn_.block(block).stop);
    end_block(block);
  }
}

void ElfBackend::emit_start(const Module& module, const EmitOptions& options,
                            std::string& out) const {
  out += preamble(options);
  if (!module.files.empty()) {
    const std::string& path = module.files.front();
    out += "\t.file " + quoted(path.substr(path.rfind('/') + 1)) + '\n';
  }
  if (options.debug) {
    out += "\t.cfi_sections .debug_frame\n";
    for (std::size_t i = 0; i < module.files.size(); ++i) {
      out += fmt::format("\t.file {} {}\n", i + 1, quoted(module.files[i]));
    }
    open_debug_unit(quoted(module.files.empty() ? "" : module.files.front()),
                    quoted(options.directory), bytes_of(module.target->machine().word), out);
  }
  out += "\t.text\n";
  for (const std::string& text : module.assembly) out += text + '\n';
  if (!module.assembly.empty()) out += preamble(options);
}

void ElfBackend::emit_function(const Definition& definition, const EmitOptions& options,
                               const Instrumentation& instrumentation, std::string& out) const {
  const Function& fn = definition.body;
  const std::string name = symbol_text(fn.name());
  if (fn.properties().stage != Stage::Finished) throw InternalError(name + " is not finished");
  std::string section = definition.linkage.section;
  if (section.empty()) {
    section = options.function_sections ? ".text." + std::string(fn.name()) : ".text";
  }
  write_section(section, "\"ax\",%progbits", out);
  write_alignment(definition.linkage.align, out);

  std::string heading;
  write_linkage(name, definition.linkage, heading);
  heading += fmt::format("\t.type {0}, %function\n{0}:\n", name);
  if (options.debug) {
    const Origin origin = definition.origin;
    if (origin.line != 0) heading += fmt::format("\t.loc {} {}\n", origin.file + 1, origin.line);
    heading += ".Lstart" + label_suffix(fn) + ":\n\t.cfi_startproc\n";
  }
  emit_body(fn, options, CounterMap(instrumentation), heading, out);
  out += fmt::format("\t.size {0}, .-{0}\n", name);
  if (options.debug) {
    const std::string suffix = label_suffix(fn);
    out += "\t.cfi_endproc\n.Lend" + suffix + ":\n";
    describe_function(quoted(fn.name()), ".Lstart" + suffix, ".Lend" + suffix,
                      bytes_of(fn.target().machine().word), out);
  }
  write_hook("init_array", definition.constructor, fn, out);
  write_hook("fini_array", definition.destructor, fn, out);
}

void ElfBackend::emit_end(const Module& module, const EmitOptions& options,
                          std::string& out) const {
  emit_routines(module, out);
  for (const Variable& variable : module.variables) write_variable(variable, options, out);
  for (const Declaration& declaration : module.declarations) {
    const std::string name = symbol_text(declaration.name);
    write_linkage(name, declaration.linkage, out);
    if (declaration.alias_of.empty()) continue;
    out += fmt::format("\t.set {}, {}\n", name, symbol_text(declaration.alias_of));
  }
  if (options.debug) close_debug_unit(bytes_of(module.target->machine().word), out);
  write_section(".note.GNU-stack", "\"\",%progbits", out);
}

Measure make_measure(const Function& fn, std::vector<std::uint16_t> instructions,
                     std::int64_t bytes) {
  Measure measure{std::move(instructions), std::vector<std::uint32_t>(fn.block_count()), bytes};
  for (const Label block : fn.labels()) {
    for (const InsnId id : fn.block(block).insns()) {
      measure.block_instructions[block] += measure.instructions[id];
    }
  }
  return measure;
}

}  // namespace rtlcc::targets
