// rtlcc run: builds a program with counters, runs it once, and reports what each function executed.
#include <fmt/core.h>

#include <algorithm>

#include "driver/json.h"
#include "driver/listing.h"
#include "driver/trace.h"
#include "driver/workspace.h"
#include "rtl/cfg.h"
#include "rtl/text.h"
#include "sim/cycles.h"
#include "sim/timing.h"

namespace rtlcc::driver {
namespace {

struct Row {
  const rtl::Module* module;
  const rtl::Definition* definition;
  const sim::FunctionProfile* profile;
  rtl::Measure measure;
  std::uint64_t cycles;

  const rtl::Function& body() const { return definition->body; }
  std::uint64_t calls() const { return profile->blocks[0].entered; }
};

struct Report {
  sim::Ending ending;
  std::string runner;
  std::vector<Row> rows;  // The hottest first.
  std::uint64_t instructions = 0;
  std::uint64_t cycles = 0;
  std::optional<sim::Timing> timing;
};

Report report_of(const sim::Program& program, const sim::Outcome& outcome) {
  Report report{outcome.ending};
  for (const auto& [id, profile] : outcome.record.profile) {
    const rtl::Function& body = program.definition(id).body;
    report.rows.push_back({&program.modules()[id.module], &program.definition(id), &profile,
                           body.target().backend().measure(body),
                           sim::modelled_cycles(body, profile)});
    report.instructions += profile.instructions;
    report.cycles += report.rows.back().cycles;
  }
  std::ranges::stable_sort(report.rows, std::greater(),
                           [](const Row& row) { return row.profile->instructions; });
  return report;
}

// Blocks that never ran are left to the JSON.
void print_blocks(const Row& row, std::size_t width) {
  for (const rtl::Label label : row.body().labels()) {
    const sim::BlockProfile& block = row.profile->blocks[label];
    if (block.entered == 0) continue;
    fmt::print(stderr, "  {:<{}} {:>12} {:>14}\n",
               fmt::format("L{} (size {})", +label, row.measure.block_instructions[label]),
               width - 2, block.entered, block.instructions);
  }
}

void print_table(const Report& report, bool with_blocks) {
  std::size_t width = 20;
  for (const Row& row : report.rows) width = std::max(width, row.body().name().size());
  fmt::print(stderr, "{:<{}} {:>12} {:>14} {:>6} {:>14} {:>8}\n", "function", width, "count",
             "instructions", "share", "model cycles", "bytes");
  std::int64_t bytes = 0;
  std::size_t idle = 0;
  for (const Row& row : report.rows) {
    bytes += row.measure.bytes;
    if (row.calls() == 0) {
      ++idle;
      continue;
    }
    const auto share = static_cast<double>(row.profile->instructions) /
                       static_cast<double>(std::max<std::uint64_t>(report.instructions, 1));
    fmt::print(stderr, "{:<{}} {:>12} {:>14} {:>5.1f}% {:>14} {:>8}\n", row.body().name(), width,
               row.calls(), row.profile->instructions, 100 * share, row.cycles, row.measure.bytes);
    if (with_blocks) print_blocks(row, width);
  }
  fmt::print(stderr, "{:<{}} {:>12} {:>14} {:>6} {:>14} {:>8}\n", "total", width, "",
             report.instructions, "", report.cycles, bytes);
  fmt::print(stderr, "Counted on {}, without libraries.{}\n", report.runner,
             idle == 0 ? "" : fmt::format(" {} function(s) never ran.", idle));
  if (report.timing) {
    fmt::print(stderr, "Time without counters: {:.6f} s, spread {:.6f} s, over {} runs.\n",
               report.timing->median(), report.timing->spread(), report.timing->samples.size());
  }
}

// A jump through a table has one count for all of its targets.
Json successors_json(const Row& row, rtl::Label label) {
  const rtl::Function& fn = row.body();
  const sim::BlockProfile& block = row.profile->blocks[label];
  const std::span<const rtl::Label> targets = fn.targets(label);
  Json successors = Json::array();
  for (const rtl::Label to : fn.cfg().successors(label)) {
    const std::size_t naming = std::ranges::count(targets, to);
    const std::uint64_t count =
        (to == label.next() ? block.fell_through : 0) + (naming > 0 ? block.taken() : 0);
    const bool is_known = naming == 0 || naming == targets.size() || block.taken() == 0;
    successors.push_back(
        {{"label", fmt::format("L{}", +to)}, {"count", is_known ? Json(count) : Json()}});
  }
  return successors;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// What a report needs to draw the function beside its source.
void add_code(Json& function, const Row& row, Sources& sources) {
  const rtl::Function& fn = row.body();
  const std::string text = rtl::to_text(fn);
  std::vector<std::string_view> rtl_lines = lines_of(text);
  std::erase_if(rtl_lines, [](std::string_view line) { return !line.starts_with("  "); });
  auto rtl_line = rtl_lines.begin();
  for (const rtl::Label label : fn.labels()) {
    Json& block = function["blocks"][std::size_t{label}];
    block["successors"] = successors_json(row, label);
    Json& rtls = block["rtls"] = Json::array();
    for (const rtl::InsnId id : fn.block(label).insns()) {
      const rtl::Origin origin = place_of(*row.definition, id);
      rtls.push_back({{"text", (rtl_line++)->substr(2)},
                      {"source", or_null(sources.number_of(*row.module, origin))},
                      {"line", origin.line}});
    }
  }
  Json& lines = function["lines"] = Json::array();
  for (const ListedLine& line :
       listing_of(*row.module, *row.definition, row.measure, *row.profile, sources)) {
    lines.push_back({{"source", line.source},
                     {"line", line.number},
                     {"text", or_null(line.text)},
                     {"instructions", or_null(line.instructions)}});
  }
}

Json json_of(const Row& row) {
  Json blocks = Json::array();
  for (const rtl::Label label : row.body().labels()) {
    const sim::BlockProfile& block = row.profile->blocks[label];
    blocks.push_back({{"label", fmt::format("L{}", +label)},
                      {"count", block.entered},
                      {"size", row.measure.block_instructions[label]},
                      {"taken", block.taken()},
                      {"instructions", block.instructions}});
  }
  const std::vector<std::string>& files = row.module->files;
  return {{"name", row.body().name()},  {"file", files.empty() ? "" : files[0]},
          {"calls", row.calls()},       {"instructions", row.profile->instructions},
          {"cycles", row.cycles},       {"bytes", row.measure.bytes},
          {"blocks", std::move(blocks)}};
}

std::string json_text(const Report& report) {
  constexpr const char* kEndings[] = {"exit", "signal", "time-out"};
  Json json = document("run");
  json.update({{"runner", report.runner},
               {"ending", kEndings[report.ending.kind]},
               {"exit_status", report.ending.shell_status()},
               {"instructions", report.instructions},
               {"cycles", report.cycles}});
  if (report.timing) {
    json["time"] = {{"median", report.timing->median()},
                    {"spread", report.timing->spread()},
                    {"samples", report.timing->samples}};
  }
  Sources sources;
  Json& functions = json["functions"] = Json::array();
  for (const Row& row : report.rows) {
    functions.push_back(json_of(row));
    if (row.calls() > 0) add_code(functions.back(), row, sources);
  }
  json["sources"] = sources.paths();
  return text_of(json);
}

sim::Timing time_program(const sim::Program& program, const sim::Runner& runner,
                         sim::Subject subject, int rounds) {
  subject.pass_through = false;
  subject.ignored_lines = {"^"};  // There is no other build to compare with.
  const sim::Executable timed = program.build(sim::Probes::Clock);
  const sim::Oracle oracle(runner, timed, subject);
  return sim::time_in_turns(runner, {&timed, 1}, subject, oracle, rounds)[0];
}

}  // namespace

int run_command(std::span<const std::string> arguments) {
  bool with_blocks = false;
  int rounds = 0;
  const Usage usage{
      "run",
      "Builds the program with counters, runs it, and reports what each function executed.\n"
      "The program's output and exit status pass through.",
      kCompiles | kRuns,
      {{"--blocks", "", "show each block's count too",
        [&](const std::string&) { with_blocks = true; }},
       {"--repeat", "N", "also time N runs without counters",
        [&](const std::string& text) {
          rounds = static_cast<int>(parse_integer("--repeat", text, 1, 100000));
        }}},
      "rtlcc run -O2 --json counts.json main.c heap.c -- 1000"};
  const std::optional<CommonOptions> options = parse_subcommand(usage, arguments);
  if (!options) return 0;

  const Workspace workspace(*options);
  const std::vector<rtl::Module> modules = workspace.load_modules();
  const auto program = workspace.make_program(modules, recipes_from(options->compile, modules));
  sim::Subject subject = options->subject;
  subject.pass_through = true;
  subject.inherit_input = options->stdin_file.empty() && rounds == 0;
  const sim::Outcome outcome =
      workspace.runner().run(program->build(sim::Probes::CountAll), subject);

  Report report = report_of(*program, outcome);
  report.runner = workspace.runner().description();
  if (rounds > 0 && outcome.ending.kind == sim::Ending::Exited) {
    subject.exit_status = outcome.ending.code;
    report.timing = time_program(*program, workspace.runner(), subject, rounds);
  }
  print_table(report, with_blocks);
  if (!options->json.empty()) sim::write_file(options->json, json_text(report));
  if (outcome.ending.kind != sim::Ending::Exited) {
    fmt::print(stderr, "rtlcc: the program {}{}; the counts are those until then\n",
               outcome.ending.describe(),
               outcome.ending.kind == sim::Ending::TimedOut
                   ? fmt::format(" (--time-limit {})", subject.time_limit)
                   : "");
  }
  return outcome.ending.shell_status();
}

}  // namespace rtlcc::driver
