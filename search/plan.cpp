// Writing, reading and matching plans.
#include "search/plan.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <set>
#include <sstream>

#include "search/recipe_text.h"

namespace rtlcc::search {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kVersion = 1;

std::string quoted(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

// With a `base`, only the options that differ from it.
std::string recipe_lines(const opt::Recipe& recipe, const opt::Recipe* base) {
  std::string lines = fmt::format("sequence = {}\n", search::quoted(recipe.sequence));
  for (const RecipeOption& option : recipe_options()) {
    const std::string_view word = option.word(recipe);
    if (base && word == option.word(*base)) continue;
    lines += fmt::format("{} = {}\n", option.key,
                         option.is_switch() ? std::string(word) : search::quoted(word));
  }
  return lines;
}

std::string reshaping_lines(const rtl::Reshaping& reshaping) {
  std::string lines;
  for (const rtl::NestChoice& nest : reshaping.nests) {
    const std::string sizes = fmt::to_string(fmt::join(nest.tile, ", "));
    lines += fmt::format(
        "\n[[file.nest]]\nfunction = {}\nnumber = {}\ntile = {}\nunroll = {}\njam = {}\n",
        search::quoted(nest.function), nest.number,
        nest.tile.size() == 1 ? sizes : '[' + sizes + ']', nest.unroll, nest.jam);
  }
  for (const rtl::ArrayChoice& array : reshaping.arrays) {
    lines += fmt::format("\n[[file.array]]\nname = {}\npad = {}\n", search::quoted(array.name),
                         array.pad);
  }
  return lines;
}

class PlanReader {
 public:
  explicit PlanReader(std::string_view path) : path_(path) {}

  Plan read(const toml::table& top) {
    const auto version = top["version"].value_exact<std::int64_t>();
    if (!version) fail(top, "this is not a plan: it has no version number");
    if (*version != kVersion) {
      fail(*top.get("version"),
           fmt::format("the plan is of version {}, and this rtlcc reads version {}", *version,
                       kVersion));
    }
    allow_keys(top, {"version", "target", "default", "file"}, false);
    plan_.target = text(top, "target");
    plan_.fallback = opt::recipe_for(opt::Level::O2);
    if (const toml::node* fallback = top.get("default")) {
      if (!fallback->is_table()) fail(*fallback, "write [default]");
      allow_keys(*fallback->as_table(), {}, true);
      plan_.fallback = recipe(*fallback->as_table());
    }
    for (const toml::table* file : tables(top, "file")) add_file(*file);
    return std::move(plan_);
  }

 private:
  [[noreturn]] void fail(const toml::node& at, std::string_view message) const {
    throw InputError(fmt::format("{}:{}: {}", path_, at.source().begin.line, message));
  }

  void allow_keys(const toml::table& table, std::vector<std::string_view> keys, bool recipe) const {
    if (recipe) {
      keys.emplace_back("sequence");
      for (const RecipeOption& option : recipe_options()) keys.push_back(option.key);
    }
    for (const auto& [key, value] : table) {
      if (std::ranges::count(keys, key.str()) == 0)
        fail(value, fmt::format("unknown key '{}'", key.str()));
    }
  }

  std::string text(const toml::table& table, std::string_view key) const {
    const toml::node* value = table.get(key);
    if (!value) fail(table, fmt::format("'{}' is missing", key));
    if (!value->is_string()) fail(*value, fmt::format("'{}' must be a string", key));
    return value->as_string()->get();
  }

  std::vector<const toml::table*> tables(const toml::table& parent, std::string_view key) const {
    std::vector<const toml::table*> found;
    const toml::node* list = parent.get(key);
    if (!list) return found;
    if (!list->is_array_of_tables())
      fail(*list, fmt::format("'{}' must be in [[double brackets]]", key));
    for (const toml::node& element : *list->as_array()) found.push_back(element.as_table());
    return found;
  }

  bool truth(const toml::node& value, std::string_view key) const {
    if (!value.is_boolean()) fail(value, fmt::format("'{}' must be true or false", key));
    return value.as_boolean()->get();
  }

  int number(const toml::node& value, std::string_view key, int least, int most) const {
    const std::int64_t given = value.value_exact<std::int64_t>().value_or(least - 1);
    if (given < least || given > most)
      fail(value, fmt::format("'{}' must be a whole number from {} to {}", key, least, most));
    return static_cast<int>(given);
  }

  // `least` if it is left out.
  int number_in(const toml::table& table, std::string_view key, int least, int most) const {
    return table.contains(key) ? number(*table.get(key), key, least, most) : least;
  }

  std::string word(const toml::table& table, const RecipeOption& option) const {
    if (!option.is_switch()) return text(table, option.key);
    return truth(*table.get(option.key), option.key) ? "true" : "false";
  }

  // Gives an InputError from `check` the line of `key`.
  template <class Check>
  void at_line_of(const toml::table& table, std::string_view key, const Check& check) const {
    try {
      check();
    } catch (const InputError& error) {
      fail(*table.get(key), error.what());
    }
  }

  opt::Recipe recipe(const toml::table& table) const {
    opt::Recipe recipe = plan_.fallback;
    if (table.contains("sequence")) {
      recipe.sequence = text(table, "sequence");
      at_line_of(table, "sequence", [&] { opt::check_sequence(recipe.sequence); });
    }
    for (const RecipeOption& option : recipe_options()) {
      if (!table.contains(option.key)) continue;
      const std::string value = word(table, option);
      at_line_of(table, option.key, [&] { option.set(recipe, value); });
    }
    return recipe;
  }

  std::vector<int> tile_sizes(const toml::table& nest) const {
    const toml::array* list = nest["tile"].as_array();
    if (!list) return {number_in(nest, "tile", 1, rtl::kMaxTile)};
    if (list->empty()) fail(*list, "'tile' lists no size");
    std::vector<int> sizes;
    for (const toml::node& size : *list) sizes.push_back(number(size, "tile", 1, rtl::kMaxTile));
    return sizes;
  }

  rtl::Reshaping reshaping(const toml::table& file) const {
    rtl::Reshaping found;
    std::set<std::pair<std::string, int>> nests;
    for (const toml::table* entry : tables(file, "nest")) {
      allow_keys(*entry, {"function", "number", "tile", "unroll", "jam"}, false);
      const rtl::NestChoice& nest = found.nests.emplace_back(
          rtl::NestChoice{text(*entry, "function"), number_in(*entry, "number", 1, INT_MAX),
                          tile_sizes(*entry), number_in(*entry, "unroll", 1, rtl::kMaxUnroll),
                          entry->contains("jam") && truth(*entry->get("jam"), "jam")});
      if (!nests.emplace(nest.function, nest.number).second)
        fail(*entry, fmt::format("nest {} of '{}' is listed twice", nest.number, nest.function));
    }
    for (const toml::table* entry : tables(file, "array")) {
      allow_keys(*entry, {"name", "pad"}, false);
      const std::string name = text(*entry, "name");
      if (std::ranges::count(found.arrays, name, &rtl::ArrayChoice::name) > 0)
        fail(*entry, fmt::format("the array '{}' is listed twice", name));
      found.arrays.push_back({name, number_in(*entry, "pad", 0, rtl::kMaxPad)});
    }
    return found;
  }

  void add_file(const toml::table& table) {
    allow_keys(table, {"path", "function", "nest", "array"}, false);
    PlannedFile file{.path = text(table, "path")};
    file.reshaping = reshaping(table);
    if (std::ranges::count(plan_.files, file.path, &PlannedFile::path) > 0) {
      fail(table, fmt::format("the file '{}' is listed twice", file.path));
    }
    for (const toml::table* entry : tables(table, "function")) {
      allow_keys(*entry, {"name", "source"}, true);
      const std::string name = text(*entry, "name");
      const std::string source = entry->contains("source") ? text(*entry, "source") : "";
      if (!file.functions.try_emplace(name, PlannedFunction{recipe(*entry), source}).second) {
        fail(*entry, fmt::format("the function '{}' is listed twice", name));
      }
    }
    plan_.files.push_back(std::move(file));
  }

  std::string_view path_;
  Plan plan_;
};

// How many components two paths share at their ends, doubled, plus one if that is all of `planned`.
std::size_t likeness(const fs::path& planned, const fs::path& actual) {
  const std::vector<fs::path> a(planned.begin(), planned.end()), b(actual.begin(), actual.end());
  const auto stop = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first;
  return 2 * static_cast<std::size_t>(stop - a.rbegin()) + (stop == a.rend());
}

// The files that are most like `path`, and whether they share at least its name.
std::pair<std::vector<const PlannedFile*>, bool> likest_files(const Plan& plan,
                                                              const std::string& path) {
  const fs::path actual = fs::absolute(path).lexically_normal();
  std::vector<const PlannedFile*> files;
  std::size_t best = 0;
  for (const PlannedFile& file : plan.files) {
    if (fs::absolute(file.path).lexically_normal() == actual) return {{&file}, true};
    const std::size_t score = likeness(fs::path(file.path).lexically_normal(), actual);
    if (score > best) files.clear();
    if (score >= best) files.push_back(&file);
    best = std::max(best, score);
  }
  return {files, best >= 2};
}

struct ModulePlan {
  std::map<std::string, opt::Recipe, std::less<>> recipes;
  std::vector<std::string> changed;
};

ModulePlan match_plan(const Plan& plan, const rtl::Module& module) {
  const auto [files, is_named] = likest_files(plan, file_of(module));
  ModulePlan found;
  for (const rtl::Definition& definition : module.functions) {
    const std::string name(definition.body.name());
    bool is_listed = false;
    for (const PlannedFile* file : files) {
      const auto entry = file->functions.find(name);
      if (entry == file->functions.end()) continue;
      is_listed = true;
      // In a file that was renamed, only its hash identifies a function.
      const std::string& source = entry->second.source;
      if (source.empty() ? is_named : source == source_hash(definition.body)) {
        found.recipes.try_emplace(name, entry->second.recipe);
      }
    }
    if (is_listed && is_named && !found.recipes.contains(name)) found.changed.push_back(name);
  }
  return found;
}

}  // namespace

std::string to_toml(const Plan& plan, std::string_view heading) {
  std::string text =
      fmt::format("# {}\nversion = {}\ntarget = {}\n\n[default]\n{}", heading, kVersion,
                  search::quoted(plan.target), recipe_lines(plan.fallback, nullptr));
  for (const PlannedFile& file : plan.files) {
    text += fmt::format("\n[[file]]\npath = {}\n", search::quoted(file.path));
    text += reshaping_lines(file.reshaping);
    for (const auto& [name, function] : file.functions) {
      text += "\n[[file.function]]";
      if (!function.remark.empty()) text += "  # " + function.remark;
      text += fmt::format("\nname = {}\n", search::quoted(name));
      if (!function.source.empty())
        text += fmt::format("source = {}\n", search::quoted(function.source));
      text += recipe_lines(function.recipe, &plan.fallback);
    }
  }
  return text;
}

Plan parse_plan(std::string_view text, std::string_view path) {
  try {
    return PlanReader(path).read(toml::parse(text, path));
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

std::string file_of(const rtl::Module& module) {
  if (module.files.empty()) return "-";
  const fs::path path = fs::path(module.files.front()).lexically_normal();
  const fs::path relative =
      fs::absolute(path).lexically_normal().lexically_relative(fs::current_path());
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

rtl::Reshaping reshaping_of(const Plan& plan, const std::string& path) {
  const auto [files, is_named] = likest_files(plan, path);
  const auto found =
      std::ranges::find_if_not(files, &rtl::Reshaping::empty, &PlannedFile::reshaping);
  return is_named && found != files.end() ? (*found)->reshaping : rtl::Reshaping{};
}

Plan with_reshaping_of(const Plan& earlier, Plan plan) {
  for (PlannedFile& file : plan.files) file.reshaping = reshaping_of(earlier, file.path);
  return plan;
}

RecipeChoice everywhere(const opt::Recipe& recipe) {
  return [recipe](const rtl::Module&, const rtl::Definition&) { return recipe; };
}

RecipeChoice recipes_of(const Plan& plan, std::span<const rtl::Module> modules,
                        const std::function<void(const std::string&)>& warn) {
  std::map<std::vector<std::string>, ModulePlan> by_files;
  for (const rtl::Module& module : modules) {
    const ModulePlan& matched = by_files[module.files] = match_plan(plan, module);
    for (const std::string& name : matched.changed) {
      if (!warn) break;
      warn(fmt::format("{}: {} has changed since it was tuned, and gets the plan's default",
                       file_of(module), name));
    }
  }
  return [by_files, fallback = plan.fallback](const rtl::Module& module, const rtl::Definition& d) {
    const auto& recipes = by_files.at(module.files).recipes;
    const auto found = recipes.find(d.body.name());
    return found == recipes.end() ? fallback : found->second;
  };
}

}  // namespace rtlcc::search
