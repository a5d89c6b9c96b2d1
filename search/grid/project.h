// The user's program as the grid search sees it.
#pragma once

#include "search/project.h"

namespace rtlcc::search::grid {

struct SourceFile {
  std::string path;    // As in a plan.
  rtl::Survey survey;  // Empty for RTL text.
};

// The driver supplies it. Each method is safe to call from several threads.
class NestProject {
 public:
  virtual ~NestProject() = default;

  virtual const std::vector<SourceFile>& files() const = 0;
  // A module for each file. InputError if the plan asks for something that cannot be done.
  virtual std::vector<rtl::Module> lower(const Plan& plan) const = 0;
  virtual std::unique_ptr<sim::Program> build(const Plan& plan) const = 0;  // Likewise.
  virtual sim::Executable build_trusted() const = 0;  // As written, and without any phase.

  virtual const sim::Runner& runner() const = 0;
  virtual std::vector<std::string> emulator() const = 0;  // Even if the runner is a board.
  virtual const sim::Subject& subject() const = 0;
};

}  // namespace rtlcc::search::grid
