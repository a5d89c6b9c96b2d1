// Which symbols a function, a variable or a module names.
#pragma once

#include <functional>

#include "rtl/module.h"

namespace rtlcc::opt {

using SymbolVisitor = std::function<void(std::string_view)>;

void for_each_reference(const rtl::Function& fn, const SymbolVisitor& visit);
void for_each_reference(const rtl::Variable& variable, const SymbolVisitor& visit);
void for_each_reference(const rtl::Module& module, const SymbolVisitor& visit);

// Every word of an asm text counts, since any of them might be a symbol.
void for_each_word(std::string_view assembly, const SymbolVisitor& visit);

}  // namespace rtlcc::opt
