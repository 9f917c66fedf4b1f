#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace consul_sync::hcl {

/// HCL's number: binary floating point that rounds and prints as HCL's own does, so `0.1 + 0.7` is `0.8`.
/// A number read from text has 512 bits, a count 64 and a `double` 53; a result has as many as its wider
/// operand. What has no answer (0/0) or is out of range throws `Failure`.
class Number {
 public:
  Number() = default;
  explicit Number(std::int64_t count) : small_(count) {}
  static Number from_double(double value);
  /// Decimal, with an optional sign, fraction and exponent.
  static std::optional<Number> parse(std::string_view text);
  /// Base 2 to 62, with an optional sign.
  static std::optional<Number> parse_integer(std::string_view text, int base);

  /// Nothing unless it is whole and fits.
  [[nodiscard]] std::optional<std::int64_t> to_integer() const;
  [[nodiscard]] double to_double() const;
  /// The shortest decimal that reads back the same, never with an exponent.
  [[nodiscard]] std::string to_string() const;
  /// As printf's `e`, `f` or `g`, in either case. Without a precision, `g` is the shortest.
  [[nodiscard]] std::string to_string(char notation, std::optional<int> precision) const;
  /// The digits of a whole number.
  [[nodiscard]] std::string to_digits(int base) const;

  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] bool is_finite() const;
  /// Held in a machine word, and so cheap to work with.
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
