// The functions that a tuning run has finished, kept on disk so that it can be resumed.
#pragma once

#include <mutex>

#include "search/tune_function.h"

namespace rtlcc::search {

// Safe to use from several threads.
class Journal {
 public:
  // `key` stands for the program and the settings. With an empty `path`, nothing is kept.
  // InputError if a file to resume from is damaged or has another key.
  Journal(std::string path, std::string_view key, bool resume);

  std::optional<Findings> find(sim::FunctionId id) const;
  void record(sim::FunctionId id, const Findings& findings);

 private:
  void read(const std::string& text);

  std::string path_;
  std::string text_;
  std::map<sim::FunctionId, Findings> earlier_;
  std::mutex mutex_;
};

}  // namespace rtlcc::search
