// The words, numbers and strings of RTL text. Space and `#` comments may stand between any two.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>

namespace rtlcc::rtl::text {

class Scanner {
 public:
  Scanner(std::string_view text, std::string_view file);

  std::size_t position() const { return at_; }
  std::string_view rest() const { return text_.substr(at_); }
  bool at_end() const { return at_ == text_.size(); }
  void skip(std::size_t characters);

  // Both raise InputError.
  [[noreturn]] void fail_at(std::size_t position, std::string_view message) const;
  [[noreturn]] void expected(std::string_view what) const;

  bool accept(std::string_view punctuation);
  void expect(std::string_view punctuation);

  std::string_view peek_word() const;
  bool accept_word(std::string_view word);
  // Takes one of `words`, and stores its position in the list.
  template <class Enum>
  bool accept_one_of(std::span<const std::string_view> words, Enum& choice) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (!accept_word(words[i])) continue;
      choice = static_cast<Enum>(i);
      return true;
    }
    return false;
  }

  // Decimal, or hexadecimal after 0x. Hexadecimal gives the bits, so it may fill all 64.
  std::int64_t integer(std::int64_t least, std::int64_t most);
  template <class T>
  T integer() {
    return static_cast<T>(integer(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
  std::string string();
  std::string symbol_name();  // @name or @"name".

 private:
  char escaped_character();

  std::string_view text_;
  std::string_view file_;
  std::size_t at_ = 0;
};

}  // namespace rtlcc::rtl::text
