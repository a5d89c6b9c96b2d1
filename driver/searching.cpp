// See driver/searching.h.
#include "driver/searching.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "search/problem.h"

namespace rtlcc::driver {

std::vector<rtl::Module> CommandLineProject::prepare(const RecipeChoice& recipes) const {
  std::vector<rtl::Module> prepared = modules_;
  for (rtl::Module& module : prepared) prepare_module(module, recipes);
  return prepared;
}

Console::Console() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  const std::string whole =
      (std::exchange(has_progress_, false) ? "\r\033[K" : "") + std::string(text);
  std::fputs(whole.c_str(), stderr);
}

void Console::show_progress(std::string_view line) {
  constexpr std::size_t kWidth = 79;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (!is_terminal_ || now < next_progress_) return;
  next_progress_ = now + std::chrono::milliseconds(100);
  has_progress_ = true;
  fmt::print(stderr, "\r{}\033[K", line.substr(0, kWidth));
}

search::Voice Console::voice() {
  return {[this](const std::string& line) { show_progress(line); },
          [this](const std::string& text) { print(fmt::format("rtlcc: warning: {}\n", text)); }};
}

SearchOptions::SearchOptions() : letters(search::standard_letters()) {}

std::vector<Option> SearchOptions::list(std::string_view output_kind,
                                        std::string_view output_help) {
  constexpr int kFewestRounds = 5;  // Fewer cannot tell a gain from noise.
  return {
      text_option("-o", output_kind, output_help, output),
      switch_option("--resume", "go on from where an earlier run with this -o stopped", resume),
      {"--function", "F", "only this function (repeatable)",
       [this](const std::string& name) { functions.push_back(name); }},
      extra_phases_option(letters),
      integer_option("--repeat", "runs of each candidate, for time (default 15)", rounds,
                     kFewestRounds, 100'000),
  };
}

void SearchOptions::check(const CommonOptions& common,
                          std::vector<std::string> other_outputs) const {
  if (resume && output.empty()) throw InputError("--resume needs the -o of the earlier run");
  if (common.objective == Objective::Time && common.board.empty()) {
    throw InputError(
        "--objective time needs --board: an emulator's time says nothing of a machine's");
  }
  if (common.compile.plan && !follows_plan)
    throw InputError("-fplan= does not apply to this search");
  if (!common.compile.only_functions.empty())
    throw InputError("-fonly= does not apply to a search; see --function");
  other_outputs.insert(other_outputs.end(), {output, common.json});
  check_result_paths(std::move(other_outputs), common);
}

void check_result_paths(std::vector<std::string> paths, const CommonOptions& common) {
  std::erase(paths, "");
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    check_result_path(*path, common);
    const auto is_same = [&](const std::string& p) {
      return p == *path || sim::is_same_file(p, *path);
    };
    if (std::any_of(paths.begin(), path, is_same)) {
      throw InputError(fmt::format("two results would be written to {}", *path));
    }
  }
}

int SearchOptions::timed_rounds(const CommonOptions& common) const {
  return common.objective == Objective::Time ? rounds : 0;
}

Option real_option(std::string_view name, std::string_view help, double& field, double least,
                   double most) {
  return {name, "X", help, [=, &field](const std::string& text) {
            const char* const end = text.data() + text.size();
            const auto [stop, error] = std::from_chars(text.data(), end, field);
            if (error == std::errc() && stop == end && field >= least && field <= most) return;
            throw InputError(
                fmt::format("{} takes a number from {} to {}, not '{}'", name, least, most, text));
          }};
}

Option text_option(std::string_view name, std::string_view value, std::string_view help,
                   std::string& field) {
  return {name, value, help, [&field](const std::string& text) { field = text; }};
}

Option switch_option(std::string_view name, std::string_view help, bool& field) {
  return {name, "", help, [&field](const std::string&) { field = true; }};
}

Option extra_phases_option(std::string& letters) {
  return {"--extra-phases", "LETTERS", "opt-in phases to search besides the fifteen",
          [&letters](const std::string& extra) {
            for (const char letter : extra) opt::phase_of(letter);
            letters = search::letters_in(extra, letters);
          }};
}

sim::Metric metric_for(Objective objective) {
  if (objective == Objective::Size) return sim::Metric::Bytes;
  return objective == Objective::Instructions ? sim::Metric::Instructions : sim::Metric::Cycles;
}

std::string cost_text(search::Cost cost) {
  return cost == search::kNoCost ? "-" : fmt::format("{:.0f}", cost);
}

std::string write_plan(const search::Plan& plan, const std::string& path,
                       std::string_view heading) {
  if (path.empty()) return "No plan was written: -o PLAN.toml asks for one.\n";
  sim::write_file(path, search::to_toml(plan, heading));
  return fmt::format("Build with -fplan={}\n", sim::shell_quoted(path));
}

std::string race_text(const search::Race& race) {
  std::string text;
  for (std::size_t i = 0; i < race.timings.size(); ++i) {
    const sim::Timing& timing = race.timings[i];
    text += fmt::format("  {:<15} ", i == 0 ? "starting point" : fmt::format("candidate {}", i));
    text += timing.samples.empty()
                ? "went wrong\n"
                : fmt::format("{:.6f} s, spread {:.6f} s, over {} runs\n", timing.median(),
                              timing.spread(), timing.samples.size());
  }
  return text +
         (race.winner == 0
              ? "  No gain in time stands out from the noise, so the starting point stays.\n"
              : fmt::format("  Candidate {} is faster by more than the noise.\n", race.winner));
}

}  // namespace rtlcc::driver
