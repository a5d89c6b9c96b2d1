// Initializers: braces, designators and elided braces become a flat list of parts and values.
#pragma once

#include <map>

#include "frontend/parse/parser.h"

namespace rtlcc::frontend {

class InitializerParser {
 public:
  InitializerParser(Parser& parser, Entity& object)
      : parser_(parser), diagnostics_(parser.diagnostics_), object_(object) {}

  // Sets the object's initializers, from `given` or else from the tokens, and completes its type.
  void parse(Expression* given);

 private:
  // An aggregate, and which of its elements or members is next.
  struct Level {
    Initializer whole;
    std::int64_t index = 0;
  };
  using Path = std::vector<Level>;
  static constexpr std::int64_t kDone = -2;  // An index past every aggregate's end.

  // The copies that a designator `[first ... last]` asks for, each `stride` below the one before.
  struct Range {
    std::int64_t copies;
    std::int64_t stride;
  };

  void braced(const Initializer& whole);
  void braced_scalar(const Initializer& whole);
  void element(Path& path, bool is_first);
  void skip_excess();
  std::vector<Range> designators(Path& path);
  void designate_member(Path& path, const Token& name);
  void designate_index(Path& path, std::vector<Range>& ranges);
  void repeat(std::size_t first_item, const Range& range);
  void place(Path& path, Expression* value);

  void descend(Path& path, const Initializer& whole);
  static bool settle(Path& path);
  static std::int64_t next_member(const Tag& tag, std::int64_t index);
  static bool is_exhausted(const Level& level);
  static void advance(Level& level);
  Initializer current(const Level& level);

  bool initializes_whole(const Type* type, const Expression* value) const;
  void add(Initializer item, Expression* value);
  void clear(Initializer item);
  void note_length(const Initializer& array, std::int64_t length);

  Parser& parser_;
  const Diagnostics& diagnostics_;
  Entity& object_;
  std::vector<Initializer> items_;
  std::int64_t high_water_ = 0;    // Nothing at or above this offset has a value yet.
  std::int64_t length_ = 0;        // Of the object, if it is an array of unknown length.
  std::int64_t flexible_end_ = 0;  // Of its flexible array member.
  std::map<std::pair<std::int64_t, const Tag*>, std::int64_t> active_members_;  // Of unions.
};

}  // namespace rtlcc::frontend
