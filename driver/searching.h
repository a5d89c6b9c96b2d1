// What the subcommands that search have in common.
#pragma once

#include <chrono>

#include "driver/workspace.h"
#include "search/cost.h"
#include "search/project.h"

namespace rtlcc::driver {

// The program named on the command line.
class CommandLineProject final : public search::Project {
 public:
  explicit CommandLineProject(CommonOptions options)
      : options_(std::move(options)), workspace_(options_), modules_(workspace_.load_modules()) {
    options_.compile.size_portfolio = false;  // A search chooses the sequences, so -Oz is -Os.
  }

  const std::vector<rtl::Module>& modules() const override { return modules_; }
  std::vector<rtl::Module> prepare(const RecipeChoice& recipes) const override;
  std::unique_ptr<sim::Program> build(const RecipeChoice& recipes) const override {
    return workspace_.make_program(modules_, recipes);
  }
  const sim::Runner& runner() const override { return workspace_.runner(); }
  const sim::Subject& subject() const override { return options_.subject; }

 private:
  CommonOptions options_;
  Workspace workspace_;
  std::vector<rtl::Module> modules_;
};

// Standard error, with a line of progress at the bottom if it is a terminal.
class Console {
 public:
  Console();
  ~Console() { print(""); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void print(std::string_view text);
  search::Voice voice();

 private:
  void show_progress(std::string_view line);

  bool is_terminal_;
  std::mutex mutex_;
  bool has_progress_ = false;
  std::chrono::steady_clock::time_point next_progress_;
};

// Options that explore and tune share.
struct SearchOptions {
  std::vector<std::string> functions;
  std::string letters;
  std::string output;
  bool resume = false;
  int rounds = 15;
  bool follows_plan = false;  // Whether -fplan= may give the starting point.

  SearchOptions();
  std::vector<Option> list(std::string_view output_kind, std::string_view output_help);

  // InputError for options that do not go together, or outputs that would destroy something.
  void check(const CommonOptions& common, std::vector<std::string> other_outputs) const;
  int timed_rounds(const CommonOptions& common) const;  // 0 unless the objective is time.
};

template <class Integer>
Option integer_option(std::string_view name, std::string_view help, Integer& field,
                      std::int64_t least, std::int64_t most) {
  return {name, "N", help, [=, &field](const std::string& text) {
            field = static_cast<Integer>(parse_integer(name, text, least, most));
          }};
}
Option real_option(std::string_view name, std::string_view help, double& field, double least,
                   double most);
Option text_option(std::string_view name, std::string_view value, std::string_view help,
                   std::string& field);
Option switch_option(std::string_view name, std::string_view help, bool& field);
Option extra_phases_option(std::string& letters);

// InputError if one cannot be written, is an input, or is another of them. Empty paths are ignored.
void check_result_paths(std::vector<std::string> paths, const CommonOptions& common);

sim::Metric metric_for(Objective objective);  // Time is ranked by cycles.
std::string cost_text(search::Cost cost);
std::string race_text(const search::Race& race);

// Unless `path` is empty. Gives what to tell the user.
std::string write_plan(const search::Plan& plan, const std::string& path, std::string_view heading);

}  // namespace rtlcc::driver
