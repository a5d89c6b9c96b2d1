// Inlining is settled first, on the whole program, because it moves work between functions. After
// that functions are independent, and each is searched alone. Last, the plan is built as an
// ordinary compilation would build it, and run; whatever does not hold up is taken out.
#include "search/tune.h"

#include <fmt/core.h>

#include <algorithm>

#include "search/explore.h"
#include "search/journal.h"
#include "search/recipe_text.h"
#include "search/threads.h"

namespace rtlcc::search {
namespace {

constexpr double kHotShare = 0.02;  // Of the program's cost: enough for the whole budget.
constexpr std::size_t kLeastBudget = 10;
constexpr std::size_t kInliningTrials = 8;
constexpr std::size_t kRunsBeforeGuessing = 4;  // So that small spaces are costed exactly.

// A plan, built and costed.
struct Trial {
  Plan plan;
  std::shared_ptr<const sim::Program> program;
  sim::Profile profile;
  std::map<sim::FunctionId, Cost> costs;
  Cost total = 0;

  Cost cost_of(const TunedFunction& function) const {
    const auto id = find_function(program->modules(), function.file, function.name);
    return id ? costs.at(*id) : 0;
  }
};

PlannedFile& planned_file(Plan& plan, const std::string& path) {
  const auto found = std::ranges::find(plan.files, path, &PlannedFile::path);
  return found != plan.files.end() ? *found : plan.files.emplace_back(PlannedFile{path});
}

void set_recipe(Plan& plan, const TunedFunction& function, const opt::Recipe& recipe) {
  auto& functions = planned_file(plan, function.file).functions;
  functions[function.name] = {recipe, function.source};
  if (recipe == plan.fallback) functions.erase(function.name);
}

std::vector<opt::Options> variants_of(const opt::Options& start, const Freedom& freedom) {
  std::vector<opt::Options> variants = {start};
  if (freedom.assignment) {
    variants.push_back(start);
    const bool is_early = start.assignment == opt::Assignment::Early;
    variants.back().assignment = is_early ? opt::Assignment::Late : opt::Assignment::Early;
  }
  for (std::size_t i = 0, count = variants.size(); freedom.cleanup && i < count; ++i) {
    opt::Options other = variants[i];
    // Before assignment there are no registers to remap.
    const bool is_early = other.assignment == opt::Assignment::Early;
    const opt::Cleanup most = is_early ? opt::Cleanup::Both : opt::Cleanup::Copies;
    other.cleanup = other.cleanup == opt::Cleanup::None ? most : opt::Cleanup::None;
    variants.push_back(other);
  }
  return variants;
}

// The starting sequence may use opt-in phases, and the search must be able to match it. The one
// that assigns registers is of use only if nothing else does so.
std::string letters_for(const opt::Options& options, const TuneSettings& settings) {
  std::string letters = settings.letters;
  for (const char letter : settings.start.sequence) {
    if (letter == '(' || letter == ')' || letters.find(letter) != std::string::npos) continue;
    const bool assigns = opt::phase_of(letter).needs == opt::Needs::Pseudos;
    if (!assigns || options.assignment == opt::Assignment::Late) letters += letter;
  }
  return letters;
}

// The function's recipe with its nth best candidate, or the last that beats its baseline.
opt::Recipe recipe_with(const TunedFunction& function, std::size_t rank,
                        const TuneSettings& settings) {
  opt::Recipe recipe = function.recipe;
  const std::vector<Candidate>& candidates = function.findings.candidates;
  for (std::size_t i = 0; i <= rank && i < candidates.size(); ++i) {
    if (candidates[i].cost >= function.baseline) break;
    recipe.sequence = candidates[i].sequence;
    recipe.options =
        variants_of(settings.start.options, settings.freedom).at(candidates[i].variant);
  }
  return recipe;
}

void sort_by_baseline(std::vector<TunedFunction>& functions) {
  std::ranges::stable_sort(functions, std::greater(), &TunedFunction::baseline);
}

void add_remarks(Tuning& tuning) {
  for (const TunedFunction& function : tuning.functions) {
    auto& planned = planned_file(tuning.plan, function.file).functions;
    if (const auto entry = planned.find(function.name); entry != planned.end()) {
      entry->second.remark = fmt::format("from {:.0f} to {:.0f}", function.baseline, function.cost);
    }
  }
}

// Costs one function's instances, on one thread.
class Judge {
 public:
  // Without an estimator, the metric is bytes.
  Judge(sim::Estimator* estimator, const TuneSettings& settings, Cost baseline)
      : estimator_(estimator), settings_(settings), best_(baseline) {}

  Cost cost(const rtl::Function& code) {
    if (!estimator_) return cost(code, {});
    if (settings_.guess_losers && estimator_->runs() >= kRunsBeforeGuessing) {
      const std::optional<sim::FunctionProfile> guess = estimator_->guess(code);
      if (const Cost likely = guess ? cost(code, *guess) : 0; likely >= best_) {
        has_guessed_ = true;
        return likely + 1;  // A guess must not even tie with what was measured.
      }
    }
    const Cost exact = cost(code, estimator_->estimate(code));
    best_ = std::min(best_, exact);
    return exact;
  }

  bool has_guessed() const { return has_guessed_; }

 private:
  Cost cost(const rtl::Function& code, const sim::FunctionProfile& profile) const {
    return static_cast<Cost>(sim::cost_of(settings_.metric, code, profile));
  }

  sim::Estimator* estimator_;
  const TuneSettings& settings_;
  Cost best_;
  bool has_guessed_ = false;
};

class Tuner {
 public:
  Tuner(const Project& project, const TuneSettings& settings, const Voice& voice)
      : project_(project), settings_(settings), voice_(voice) {
    Plan plan{std::string(project.modules().front().target->machine().name), settings.start};
    select_functions(project.prepare(everywhere(settings.start)), settings.functions);
    bool has_main = false;
    for (const rtl::Module& module : project.modules()) {
      plan.files.push_back({file_of(module)});
      has_main = has_main || find_function(project.modules(), file_of(module), "main");
    }
    voice.progress("running the starting point");
    if (settings.metric != sim::Metric::Bytes || has_main) testbed_.emplace(make_testbed(project));
    check_starting_point([&] { start_ = base_ = try_plan(plan); });
  }

  void choose_inlining() {
    std::vector<TunedFunction> callers = list_functions();
    std::size_t trials = 0;
    for (const TunedFunction& caller : callers) {
      Plan plan = base_.plan;
      opt::Recipe recipe = caller.recipe;
      recipe.inlining = !recipe.inlining;
      if (!makes_calls(caller) || trials++ >= kInliningTrials) continue;
      voice_.progress("trying the other choice of inlining in " + caller.name);
      set_recipe(plan, caller, recipe);
      if (std::optional<Trial> trial = try_if_right(plan); trial && trial->total < base_.total) {
        base_ = std::move(*trial);
      }
    }
  }

  std::vector<TunedFunction> search_functions(Journal& journal) const {
    const std::vector<rtl::Module> roots =
        project_.prepare(recipes_of(base_.plan, project_.modules()));
    std::vector<TunedFunction> functions = list_functions();
    std::atomic<std::size_t> done = 0;
    in_parallel(functions.size(), [&](std::size_t index) {
      TunedFunction& function = functions[index];
      const sim::FunctionId id = find_function(roots, function.file, function.name).value();
      if (std::optional<Findings> earlier = journal.find(id)) {
        function.findings = std::move(*earlier);
      } else {
        std::size_t evaluations = 0;
        search_function(function, id, roots[id.module].functions[id.function].body, [&] {
          voice_.progress(fmt::format("{} of {} functions done; {}: {} evaluations", done.load(),
                                      functions.size(), function.name, ++evaluations));
        });
        journal.record(id, function.findings);
      }
      ++done;
    });
    return functions;
  }

  Tuning conclude(std::vector<TunedFunction> functions) const {
    voice_.progress("checking the plan");
    for (TunedFunction& function : functions) function.baseline = base_.cost_of(function);
    std::vector<Trial> trials = {start_};
    for (std::size_t rank = 0; rank < settings_.search.candidates; ++rank) {
      Trial trial = sound_trial(functions, rank);
      if (rank == 0 || trial.plan != trials.back().plan) trials.push_back(std::move(trial));
    }
    Tuning tuning{.baseline = start_.total, .was_run = testbed_.has_value()};
    if (settings_.timed_rounds > 0) tuning.race = time(trials);
    const Trial& chosen = trials[settings_.timed_rounds > 0 ? tuning.race.winner : 1];
    tuning.plan = chosen.plan;
    tuning.best = chosen.total;
    for (TunedFunction& function : functions) {
      function.recipe = recipe_in(tuning.plan, function);
      function.cost = chosen.cost_of(function);
    }
    tuning.functions = std::move(functions);
    add_remarks(tuning);
    return tuning;
  }

 private:
  static opt::Recipe recipe_in(const Plan& plan, const TunedFunction& function) {
    const auto file = std::ranges::find(plan.files, function.file, &PlannedFile::path);
    const auto entry = file->functions.find(function.name);
    return entry == file->functions.end() ? plan.fallback : entry->second.recipe;
  }

  Trial try_plan(const Plan& plan) const {
    Trial trial{plan, project_.build(recipes_of(plan, project_.modules()))};
    if (testbed_) trial.profile = testbed_->run(trial.program->build(sim::Probes::CountAll));
    for (const sim::FunctionId id : all_ids(*trial.program)) {
      const rtl::Function& code = trial.program->definition(id).body;
      trial.total += trial.costs[id] =
          static_cast<Cost>(sim::cost_of(settings_.metric, code, trial.profile[id]));
    }
    return trial;
  }

  std::optional<Trial> try_if_right(const Plan& plan) const {
    try {
      return try_plan(plan);
    } catch (const sim::WrongResult& error) {
      voice_.warn(fmt::format("a plan was rejected, because {}", error.what()));
      return std::nullopt;
    }
  }

  static std::vector<sim::FunctionId> all_ids(const sim::Program& program) {
    std::vector<sim::FunctionId> ids;
    for (std::size_t module = 0; module < program.modules().size(); ++module) {
      for (std::size_t i = 0; i < program.modules()[module].functions.size(); ++i) {
        if (!program.definition({module, i}).inline_only) ids.push_back({module, i});
      }
    }
    return ids;
  }

  const rtl::Function& lowered(const std::string& file, std::string_view name) const {
    const sim::FunctionId id = find_function(project_.modules(), file, name).value();
    return project_.modules()[id.module].functions[id.function].body;
  }

  bool makes_calls(const TunedFunction& function) const {
    return std::ranges::any_of(lowered(function.file, function.name).insns(),
                               [](const rtl::Insn& insn) { return insn.rtl->has(rtl::kHasCall); });
  }

  // Those to be tuned, the costliest first.
  std::vector<TunedFunction> list_functions() const {
    std::vector<TunedFunction> functions;
    const std::vector<std::string>& wanted = settings_.functions;
    for (const auto& [id, cost] : base_.costs) {
      TunedFunction function{file_of(project_.modules()[id.module]),
                             std::string(base_.program->definition(id).body.name())};
      if (cost == 0 || (!wanted.empty() && std::ranges::count(wanted, function.name) == 0))
        continue;
      const rtl::Function& source = lowered(function.file, function.name);
      if (source.properties().stage == rtl::Stage::Finished) continue;
      function.source = source_hash(source);
      function.recipe = recipe_in(base_.plan, function);
      function.baseline = cost;
      functions.push_back(std::move(function));
    }
    sort_by_baseline(functions);
    return functions;
  }

  std::size_t budget_for(const TunedFunction& function) const {
    const std::size_t whole = settings_.search.budget;
    if (!settings_.favour_hot) return whole;
    const double part = std::min(1.0, function.baseline / base_.total / kHotShare);
    return std::clamp(static_cast<std::size_t>(part * static_cast<double>(whole)),
                      std::min(whole, kLeastBudget), whole);
  }

  void search_function(TunedFunction& function, sim::FunctionId id, const rtl::Function& root,
                       const std::function<void()>& on_evaluation) const {
    std::optional<sim::Estimator> estimator;
    if (settings_.metric != sim::Metric::Bytes) {
      estimator.emplace(*base_.program, id, *testbed_);
      estimator->learn(rtl::Function(base_.program->definition(id).body), base_.profile.at(id));
    }
    Judge judge(estimator ? &*estimator : nullptr, settings_, function.baseline);
    std::vector<Problem> variants;
    for (const opt::Options& options : variants_of(settings_.start.options, settings_.freedom)) {
      const auto cost = [&, options](const rtl::Function& instance, const Provenance& sequence) {
        on_evaluation();
        try {
          return judge.cost(finished(instance, options, settings_.metric));
        } catch (const sim::WrongResult& error) {
          voice_.warn(fmt::format("{} with the sequence {} was rejected, because {}", function.name,
                                  sequence(), error.what()));
          return kNoCost;
        }
      };
      variants.push_back({root, options, letters_for(options, settings_), Identity::Exact, cost,
                          settings_.verify});
    }
    SearchSettings search = settings_.search;
    search.budget = budget_for(function);
    function.findings = search_live(variants, settings_.start.sequence, function.baseline, search);
    Ending& ending = function.findings.ending;
    if (ending == Ending::Space && judge.has_guessed()) ending = Ending::Strategy;  // No proof.
    function.runs = estimator ? estimator->runs() : 0;
  }

  // The plan with each function's candidate of this rank, less any that is wrong or no gain.
  Trial sound_trial(std::span<const TunedFunction> functions, std::size_t rank) const {
    Plan plan = base_.plan;
    for (const TunedFunction& function : functions) {
      set_recipe(plan, function, recipe_with(function, rank, settings_));
    }
    std::optional<Trial> trial = try_if_right(plan);
    if (!trial) return add_one_at_a_time(functions, plan);
    for (const TunedFunction& function : functions) {
      if (trial->cost_of(function) >= function.baseline)
        set_recipe(plan, function, function.recipe);
    }
    if (plan != trial->plan) trial = try_if_right(plan);
    return trial && trial->total <= base_.total ? *trial : base_;
  }

  Trial add_one_at_a_time(std::span<const TunedFunction> functions, const Plan& wanted) const {
    Trial best = base_;
    for (const TunedFunction& function : functions) {
      Plan plan = best.plan;
      set_recipe(plan, function, recipe_in(wanted, function));
      if (plan == best.plan) continue;
      if (auto trial = try_if_right(plan); trial && trial->total < best.total) best = *trial;
    }
    return best;
  }

  Race time(std::span<const Trial> trials) const {
    voice_.progress("timing the best plans");
    std::vector<sim::Executable> builds;
    for (const Trial& trial : trials) builds.push_back(trial.program->build(sim::Probes::Clock));
    return race(*testbed_, builds, settings_.timed_rounds);
  }

  const Project& project_;
  const TuneSettings& settings_;
  const Voice& voice_;
  std::optional<sim::Testbed> testbed_;  // None if the size of a library is being tuned.
  Trial start_;
  Trial base_;  // The start, with inlining settled.
};

// Stands for all that decides what the search of a function finds.
std::string journal_key(const Project& project, const TuneSettings& settings) {
  const SearchSettings& search = settings.search;
  const Parameters& given = search.parameters;
  const Freedom& freedom = settings.freedom;
  const Plan start{std::string(project.modules().front().target->machine().name), settings.start};
  std::string text = fingerprint(project) + to_toml(start, settings.letters);
  text += fmt::format("{} {} {} {} {} {} {} {} ", search.strategy.name, search.budget, search.seed,
                      search.candidates, static_cast<int>(settings.metric), freedom.assignment,
                      freedom.cleanup, freedom.inlining);
  text +=
      fmt::format("{} {} {} {} {} {} {}", given.length.value_or(0), given.restarts, given.patience,
                  given.population, given.lookahead, given.temperature, given.cooling);
  for (const std::string& name : settings.functions) text += ' ' + name;
  return fingerprint(text);
}

// Without the program, the stored costs are all there is to go by.
Tuning conclude_unchecked(const SpaceFile& file, std::vector<TunedFunction> functions,
                          const TuneSettings& settings) {
  Tuning tuning{.plan = {file.setting("target"), settings.start}};
  for (TunedFunction& function : functions) {
    function.recipe = recipe_with(function, 0, settings);
    function.cost = std::min(function.baseline, function.findings.cost());
    set_recipe(tuning.plan, function, function.recipe);
    tuning.baseline += function.baseline;
    tuning.best += function.cost;
  }
  tuning.functions = std::move(functions);
  add_remarks(tuning);
  return tuning;
}

// The function's file as the program now names it. InputError if the space is not that function's.
std::string locate(const SpaceFile& file, const FunctionSpace& space,
                   std::span<const rtl::Module> roots) {
  std::optional<sim::FunctionId> id = find_function(roots, space.file, space.name);
  for (const rtl::Module& module : roots) {
    if (!id) id = find_function(roots, file_of(module), space.name);
  }
  if (!id)
    throw InputError(fmt::format("{} is stale: the program has no {}", file.path(), space.name));
  require_fresh(file, space, rtl::Function(roots[id->module].functions[id->function].body));
  return file_of(roots[id->module]);
}

}  // namespace

Tuning tune(const Project& project, const TuneSettings& settings, const Voice& voice) {
  Journal journal(settings.journal, journal_key(project, settings), settings.resume);
  Tuner tuner(project, settings, voice);
  if (settings.freedom.inlining) tuner.choose_inlining();
  return tuner.conclude(tuner.search_functions(journal));
}

Tuning tune_stored(const SpaceFile& file, const Project* project, TuneSettings settings,
                   const Voice& voice) {
  settings.start = file.recipe();
  settings.start.sequence = opt::recipe_for(opt::Level::O1).sequence;
  settings.metric = metric_of(file);
  settings.freedom = {};
  std::vector<rtl::Module> roots;
  if (project) {
    file.require_setup(
        {{"target", std::string(project->modules().front().target->machine().name)}});
    if (settings.metric != sim::Metric::Bytes)
      file.require_setup({{"program and input", fingerprint(*project)}});
    roots = project->prepare(everywhere(settings.start));
  }

  std::vector<TunedFunction> functions(file.size());
  for_each_tunable(
      file, settings.functions, voice, [&](std::size_t index, const FunctionSpace& space) {
        functions[index] = {
            .file = project ? locate(file, space, roots) : space.file,
            .name = space.name,
            .source = space.source,
            .findings = search_stored(space, settings.search),
            .recipe = settings.start,
            .baseline = space.batch_cost,
            .optimum = std::ranges::min(space.enumeration.graph.nodes, {}, &Node::cost).cost};
      });
  std::erase_if(functions, [](const TunedFunction& function) { return function.name.empty(); });
  sort_by_baseline(functions);
  if (!project) return conclude_unchecked(file, std::move(functions), settings);
  return Tuner(*project, settings, voice).conclude(std::move(functions));
}

void for_each_tunable(const SpaceFile& file, std::span<const std::string> names, const Voice& voice,
                      const std::function<void(std::size_t, const FunctionSpace&)>& visit) {
  if (file.setting("cost") != "all") {
    throw InputError(fmt::format("{} was made with --cost {}, and a search needs --cost all",
                                 file.path(), file.setting("cost")));
  }
  const std::vector<std::size_t> chosen = file.select(names);
  in_parallel(chosen.size(), [&](std::size_t i) {
    const FunctionSpace space = file.at(chosen[i]);
    if (space.batch_cost == 0) return;
    if (!space.enumeration.graph.complete()) {
      return voice.warn(
          fmt::format("the space of {} is not complete, and is left out", space.name));
    }
    voice.progress("searching " + space.name);
    visit(chosen[i], space);
  });
}

}  // namespace rtlcc::search
