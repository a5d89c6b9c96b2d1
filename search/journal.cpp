// The format is text: a heading with the version and the key, a line for each function, and a
// checksum. A function's line has its id, its totals, each candidate, and after a `|` each
// improvement.
#include "search/journal.h"

#include <fmt/core.h>

#include <sstream>

#include "search/recipe_text.h"
#include "sim/files.h"

namespace rtlcc::search {

Journal::Journal(std::string path, std::string_view key, bool resume)
    : path_(std::move(path)), text_(fmt::format("rtlcc tuning 1 {}\n", key)) {
  if (!resume || !sim::is_regular_file(path_)) return;
  const std::string stored = sim::read_file(path_);
  const std::string body = stored.substr(0, stored.rfind('\n') + 1);
  if (stored != body + fingerprint(body)) {
    throw InputError(fmt::format("{} is damaged; run without --resume", path_));
  }
  if (!body.starts_with(text_)) {
    throw InputError(fmt::format(
        "{} is stale: the program, its input or the options have changed; run without --resume",
        path_));
  }
  read(body.substr(text_.size()));
  text_ = body;
}

void Journal::read(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    sim::FunctionId id;
    Findings findings;
    int ending = 0;
    words >> id.module >> id.function >> findings.evaluations >> findings.attempts >> ending;
    findings.ending = static_cast<Ending>(ending);
    for (Candidate candidate; words >> candidate.variant >> candidate.cost >> candidate.sequence;) {
      candidate.sequence.erase(0, 1);
      findings.candidates.push_back(candidate);
    }
    words.clear();
    words.ignore();
    for (Improvement step; words >> step.evaluation >> step.cost;)
      findings.convergence.push_back(step);
    earlier_[id] = findings;
  }
}

std::optional<Findings> Journal::find(sim::FunctionId id) const {
  const auto found = earlier_.find(id);
  if (found == earlier_.end()) return std::nullopt;
  return found->second;
}

void Journal::record(sim::FunctionId id, const Findings& findings) {
  if (path_.empty()) return;
  const std::scoped_lock lock(mutex_);
  text_ += fmt::format("{} {} {} {} {}", id.module, id.function, findings.evaluations,
                       findings.attempts, static_cast<int>(findings.ending));
  for (const Candidate& candidate : findings.candidates) {
    text_ += fmt::format(" {} {} ={}", candidate.variant, candidate.cost, candidate.sequence);
  }
  text_ += " |";
  for (const Improvement& step : findings.convergence)
    text_ += fmt::format(" {} {}", step.evaluation, step.cost);
  text_ += '\n';
  sim::write_file(path_, text_ + fingerprint(text_));
}

}  // namespace rtlcc::search
