// The frontend's entry points for loop nests. Their other arguments are those of `compile`.
#pragma once

#include "frontend/frontend.h"
#include "rtl/reshaping.h"

namespace rtlcc::frontend {

// The nests of a file, and what may be done with them. It gives no warnings.
rtl::Survey survey(std::string_view text, std::string_view file, const rtl::Target& target,
                   const Options& options);

struct Reshaper {
  std::function<rtl::Reshaping(const std::string& main_file)> choose;
  std::function<void(const std::string& message)> left_undone;  // Being illegal, or not there.
};

rtl::Module compile(std::string_view text, std::string_view file, const rtl::Target& target,
                    const Options& options, const WarningSink& warn, const Reshaper& reshaper);

}  // namespace rtlcc::frontend
