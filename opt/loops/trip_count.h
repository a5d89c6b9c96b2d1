// How often a loop's exit test runs.
#pragma once

#include "opt/loops/induction.h"
#include "opt/support/backtrack.h"

namespace rtlcc::opt {

struct TripCount {
  // The runs of the test, with the one that fails, in terms of the registers on entry to the loop.
  // It wraps like any integer, so zero stands for the whole range of its mode.
  Expr runs = nullptr;
  bool exact = false;  // If not, only the lowest bit of `runs` is right.
};

TripCount count_trips(const LoopBody& body, const Induction& induction,
                      const Induction::Test& test);

// A register's value on entry to the loop: a constant if that is known, or else the register.
Expr value_on_entry(const LoopBody& body, Expr reg);

}  // namespace rtlcc::opt
