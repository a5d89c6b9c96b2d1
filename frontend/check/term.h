// Lets a builtin be defined by the C expression that it means, written with C++'s operators.
#pragma once

#include "frontend/check/checker.h"

namespace rtlcc::frontend {

class Term {
 public:
  Term(Checker& checker, Expression* e) : checker_(&checker), e_(e) {}

  Expression* expression() const { return e_; }
  const Type* type() const { return e_->type; }
  Term number(std::int64_t value) const {
    return with(checker_->integer(checker_->unit().types[Kind::Int], value, e_->at));
  }
  Term real(Real value) const { return with(checker_->real(type()->unqualified, value, e_->at)); }
  Term as(const Type* to) const { return with(checker_->convert(e_, to)); }
  Term as(Kind to) const { return as(checker_->unit().types[to]); }
  Term held(Expression*& setup) const { return with(checker_->hold(e_, setup)); }
  Term after(Expression* setup) const { return with(checker_->after(setup, e_)); }
  Term choose(Term yes, Term no) const {
    return with(checker_->conditional(e_, yes.e_, no.e_, e_->at));
  }

  // The operators that C has no sign for. Those that count or test give an int.
  Term apply(Operator op) const {
    const bool keeps_type = op == Operator::Bswap || op == Operator::Fabs || op == Operator::Sqrt;
    const Type* result = keeps_type ? type()->unqualified : checker_->unit().types[Kind::Int];
    return with(
        checker_->make({.form = Form::Unary, .op = op, .at = e_->at, .type = result, .a = e_}));
  }
  Term apply(Operator op, Term b) const { return with(checker_->binary(op, e_, b.e_, e_->at)); }

  Term operator-() const { return with(checker_->unary(Operator::Neg, e_, e_->at)); }
  Term operator&&(Term b) const { return with(checker_->logical(Form::And, e_, b.e_, e_->at)); }
  Term operator||(Term b) const { return with(checker_->logical(Form::Or, e_, b.e_, e_->at)); }
  Term operator+(Term b) const { return apply(Operator::Add, b); }
  Term operator-(Term b) const { return apply(Operator::Sub, b); }
  Term operator*(Term b) const { return apply(Operator::Mul, b); }
  Term operator&(Term b) const { return apply(Operator::And, b); }
  Term operator^(Term b) const { return apply(Operator::Xor, b); }
  Term operator<(Term b) const { return apply(Operator::Lt, b); }
  Term operator>(Term b) const { return apply(Operator::Gt, b); }
  Term operator<=(Term b) const { return apply(Operator::Le, b); }
  Term operator>=(Term b) const { return apply(Operator::Ge, b); }
  Term operator!=(Term b) const { return apply(Operator::Ne, b); }
  Term operator>>(int count) const { return apply(Operator::Shr, number(count)); }
  Term is_negative() const { return type()->is_signed ? *this < number(0) : number(0); }

 private:
  Term with(Expression* e) const { return {*checker_, e}; }

  Checker* checker_;
  Expression* e_;
};

}  // namespace rtlcc::frontend
