// Writing and reading portfolios.
#include "search/portfolio/portfolio.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <cmath>
#include <sstream>

namespace rtlcc::search {
namespace {

constexpr std::int64_t kVersion = 1;
constexpr std::string_view kTrainingTable = "\n[training]\n";  // It is written last.

constexpr std::string_view kSpeed =
#include "speed.toml.inc"
    ;
constexpr std::string_view kSize =
#include "size.toml.inc"
    ;

std::string_view shipped_text(opt::Goal goal) { return goal == opt::Goal::Size ? kSize : kSpeed; }

class PortfolioReader {
 public:
  explicit PortfolioReader(std::string_view path) : path_(path) {}

  Portfolio read(const toml::table& top) {
    const auto version = top["version"].value_exact<std::int64_t>();
    if (!version) fail(top, "this is not a portfolio: it has no version number");
    if (*version != kVersion) {
      fail(*top.get("version"),
           fmt::format("the portfolio is of version {}, and this rtlcc reads version {}", *version,
                       kVersion));
    }
    if (!top.contains("sequences")) fail(top, "'sequences' is missing");
    for (const toml::node& sequence : list(*top.get("sequences")))
      portfolio_.training.sequences.push_back(text(sequence));
    for (const auto& [key, value] : top) {
      if (key == "setup") {
        for (const auto& [name, word] : table(value)) portfolio_.setup.emplace(name, text(word));
      } else if (key == "training") {
        if (table(value).size() != 1 || !table(value).contains("costs"))
          fail(value, "[training] has one key, costs");
        for (const toml::node& row : list(*table(value).get("costs"))) add_row(row);
      } else if (key != "version" && key != "sequences") {
        fail(value, fmt::format("unknown key '{}'", key.str()));
      }
    }
    return std::move(portfolio_);
  }

 private:
  [[noreturn]] void fail(const toml::node& at, std::string_view message) const {
    throw InputError(fmt::format("{}:{}: {}", path_, at.source().begin.line, message));
  }

  const toml::array& list(const toml::node& node) const {
    if (!node.is_array() || node.as_array()->empty())
      fail(node, "a list in [brackets] belongs here, with something in it");
    return *node.as_array();
  }

  const toml::table& table(const toml::node& node) const {
    if (!node.is_table()) fail(node, "a [table] belongs here");
    return *node.as_table();
  }

  std::string text(const toml::node& node) const {
    if (!node.is_string()) fail(node, "a string belongs here");
    return node.as_string()->get();
  }

  void add_row(const toml::node& row) {
    std::vector<Cost> costs;
    for (const toml::node& cell : list(row)) {
      costs.push_back(cell.value_or(0.0));
      if (!(costs.back() > 0 && std::isfinite(costs.back())))
        fail(cell, "a cost is a number above 0");
    }
    Matrix& training = portfolio_.training;
    if (costs.size() != training.sequences.size() + 1)
      fail(row, "a row has the baseline's cost, and then one for each sequence");
    training.rows.push_back({"", costs.front(), {costs.begin() + 1, costs.end()}});
  }

  std::string_view path_;
  Portfolio portfolio_;
};

}  // namespace

std::string to_toml(const Portfolio& portfolio, std::string_view heading) {
  toml::array sequences;
  for (const std::string& sequence : portfolio.training.sequences) sequences.push_back(sequence);
  toml::table top{{"sequences", sequences}};
  toml::table setup;
  setup.insert(portfolio.setup.begin(), portfolio.setup.end());
  if (!setup.empty()) top.insert("setup", setup);

  std::ostringstream out;
  out << fmt::format("# {}\nversion = {}\n", heading, kVersion)
      << toml::toml_formatter(top, toml::format_flags::allow_unicode_strings |
                                       toml::format_flags::indent_array_elements)
      << '\n';
  if (portfolio.training.rows.empty()) return out.str();
  out << kTrainingTable << "costs = [  # A program a row: its baseline, then each sequence.\n";
  for (const Matrix::Row& row : portfolio.training.rows)
    out << fmt::format("[{},{}],\n", row.baseline, fmt::join(row.costs, ","));
  return out.str() + "]\n";
}

Portfolio parse_portfolio(std::string_view text, std::string_view path) {
  try {
    return PortfolioReader(path).read(toml::parse(text, path));
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

Portfolio shipped_portfolio(opt::Goal goal) { return parse_portfolio(shipped_text(goal), "rtlcc"); }

const std::vector<std::string>& shipped_sequences(opt::Goal goal) {
  const auto read = [](opt::Goal which) {
    const std::string_view text = shipped_text(which);
    return parse_portfolio(text.substr(0, text.find(kTrainingTable)), "rtlcc").training.sequences;
  };
  static const std::vector<std::string> kForSpeed = read(opt::Goal::Speed);
  static const std::vector<std::string> kForSize = read(opt::Goal::Size);
  return goal == opt::Goal::Size ? kForSize : kForSpeed;
}

}  // namespace rtlcc::search
