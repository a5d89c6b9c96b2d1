// Independent pieces of a long job, which run on this machine's threads or on a cluster.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace rtlcc::search {

struct Task {
  std::string name;                  // Unique in its batch, and the same in every run.
  std::function<std::string()> run;  // Gives the same bytes wherever and however often it runs.
};

class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // The tasks' results, in their order. `key` must change with anything that they depend on, since
  // a result kept under the same key and name is not computed again. A job may run several batches;
  // a cluster's worker repeats the job up to its own, so the work between them should be light.
  virtual std::vector<std::string> run(std::string_view key, std::span<const Task> tasks) = 0;
};

}  // namespace rtlcc::search
