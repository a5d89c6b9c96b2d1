// The operands of RV64GC. operands.cpp lists the letters.
#pragma once

#include "targets/common/pattern.h"

namespace rtlcc::targets::riscv {

class Operands final : public OperandSyntax {
 public:
  bool accepts(char operand_class, rtl::Expr e) const override;
  OperatorSet roots(char operand_class) const override;
  void print(char modifier, rtl::Expr e, std::string& out) const override;
  void print_copy(rtl::Expr to, rtl::Expr from, std::string& out) const override;
};

}  // namespace rtlcc::targets::riscv
