#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace consul_sync::hcl {

/// A binary floating-point number that rounds and prints as in HashiCorp's HCL, so `0.1 + 0.7` is `0.8`. The
/// precision is 512 bits for a number parsed from text, 64 for an integer and 53 for a `double`. A result has
/// the precision of its more precise operand. An undefined result (0/0), or one that is out of range, throws
/// `Failure`.
class Number {
 public:
  Number() = default;
  explicit Number(std::int64_t count) : small_(count) {}
  static Number from_double(double value);
  /// Parses a decimal number, with an optional sign, fraction and exponent.
  static std::optional<Number> parse(std::string_view text);
  /// Parses an integer in a base from 2 to 62, with an optional sign.
  static std::optional<Number> parse_integer(std::string_view text, int base);

  /// Returns nothing unless the number is an integer that fits in 64 bits.
  [[nodiscard]] std::optional<std::int64_t> to_integer() const;
  [[nodiscard]] double to_double() const;
  /// The shortest decimal that reads back the same, never with an exponent.
  [[nodiscard]] std::string to_string() const;
  /// Formats like printf's `e`, `f` or `g`, in either case. Without a precision, `g` uses the fewest digits
  /// that read back the same.
  [[nodiscard]] std::string to_string(char notation, std::optional<int> precision) const;
  /// The digits of a whole number.
  [[nodiscard]] std::string to_digits(int base) const;

  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] bool is_finite() const;
  /// Whether the number is stored as a plain integer, which makes arithmetic on it cheap.
  [[nodiscard]] bool is_small() const { return big_ == nullptr; }
  [[nodiscard]] Number floor() const;
  [[nodiscard]] Number ceil() const;
  [[nodiscard]] Number abs() const;

  Number operator-() const;
  Number operator+(const Number& other) const;
  Number operator-(const Number& other) const;
  Number operator*(const Number& other) const;
  Number operator/(const Number& other) const;
  Number operator%(const Number& other) const;
  std::weak_ordering operator<=>(const Number& other) const;
  bool operator==(const Number& other) const;

 private:
  class Big;

  Number(std::int64_t whole, int bits);
  explicit Number(const Big& big);

  std::int64_t small_{};
  int bits_{64};
  std::shared_ptr<const Big> big_;
};

}  // namespace consul_sync::hcl
