#include "opt/module/references.h"

#include <cctype>
#include <unordered_map>

#include "opt/interprocedural.h"

namespace rtlcc::opt {
namespace {

void visit_symbols(rtl::Expr e, const SymbolVisitor& visit) {
  if (e->op == rtl::Op::Symbol) visit(e->name());
  if (e->op == rtl::Op::Asm) for_each_word(e->name(), visit);
  for (const rtl::Expr operand : e->operands()) visit_symbols(operand, visit);
}

}  // namespace

void for_each_reference(const rtl::Function& fn, const SymbolVisitor& visit) {
  for (const rtl::Insn& insn : fn.insns()) visit_symbols(insn.rtl, visit);
}

void for_each_reference(const rtl::Variable& variable, const SymbolVisitor& visit) {
  for (const rtl::Pointer& pointer : variable.pointers) {
    visit(pointer.symbol);
    if (!pointer.minus.empty()) visit(pointer.minus);
  }
}

void for_each_reference(const rtl::Module& module, const SymbolVisitor& visit) {
  for (const rtl::Definition& definition : module.functions)
    for_each_reference(definition.body, visit);
  for (const rtl::Variable& variable : module.variables) for_each_reference(variable, visit);
  for (const rtl::Declaration& declaration : module.declarations) visit(declaration.alias_of);
  for (const std::string& text : module.assembly) for_each_word(text, visit);
}

void for_each_word(std::string_view assembly, const SymbolVisitor& visit) {
  const auto in_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '$';
  };
  for (std::size_t first = 0, stop = 0; first < assembly.size(); first = ++stop) {
    while (stop < assembly.size() && in_word(assembly[stop])) ++stop;
    if (stop > first) visit(assembly.substr(first, stop - first));
  }
}

void remove_unreferenced(rtl::Module& module) {
  // Functions are numbered first, then variables. A label's address keeps its function.
  const std::size_t functions = module.functions.size();
  std::unordered_map<std::string_view, std::size_t> numbers;
  std::vector<bool> reached(functions + module.variables.size());
  std::vector<std::size_t> pending;
  const auto reach = [&](std::size_t number) {
    if (!reached[number]) pending.push_back(number);
    reached[number] = true;
  };
  const auto is_root = [](const rtl::Linkage& linkage) {
    return linkage.binding != rtl::Binding::Local || linkage.keep;
  };
  for (std::size_t i = 0; i < functions; ++i) {
    const rtl::Definition& definition = module.functions[i];
    if (definition.inline_only) continue;
    numbers[definition.body.name()] = i;
    for (const rtl::Label block : definition.body.labels()) {
      if (const rtl::Expr address = definition.body.block(block).address)
        numbers[address->name()] = i;
    }
    if (is_root(definition.linkage) || definition.constructor || definition.destructor) reach(i);
  }
  for (std::size_t i = 0; i < module.variables.size(); ++i) {
    numbers[module.variables[i].name] = functions + i;
    if (is_root(module.variables[i].linkage)) reach(functions + i);
  }
  const SymbolVisitor visit = [&](std::string_view name) {
    if (const auto found = numbers.find(name); found != numbers.end()) reach(found->second);
  };
  for (const rtl::Declaration& declaration : module.declarations) visit(declaration.alias_of);
  for (const std::string& text : module.assembly) for_each_word(text, visit);
  while (!pending.empty()) {
    const std::size_t number = pending.back();
    pending.pop_back();
    if (number < functions) {
      for_each_reference(module.functions[number].body, visit);
    } else {
      for_each_reference(module.variables[number - functions], visit);
    }
  }

  const auto keep_reached = [&](auto& items, std::size_t first_number) {
    std::remove_reference_t<decltype(items)> kept;
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (reached[first_number + i]) kept.push_back(std::move(items[i]));
    }
    items = std::move(kept);
  };
  keep_reached(module.functions, 0);
  keep_reached(module.variables, functions);
}

}  // namespace rtlcc::opt
