#include "config/hcl/number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <fmt/format.h>
// MPFR's macros would keep pointers to temporaries that have been destroyed.
#define MPFR_USE_NO_MACRO
#include <mpfr.h>

#include "config/hcl/bounds.h"
#include "config/hcl/failure.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

constexpr int text_bits = 512;
constexpr int double_bits = 53;
// Whole numbers up to this are exact at every precision.
constexpr std::int64_t largest_small = std::int64_t{1} << double_bits;

constexpr bool fits_small(std::int64_t whole) { return whole >= -largest_small && whole <= largest_small; }

// MPFR keeps a cache for each thread, which leaks unless the thread frees it before it ends.
struct ThreadScratch {
  ~ThreadScratch() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

[[noreturn]] void out_of_range() {
  throw Failure{.message = "this number is out of range",
                .hint = fmt::format("numbers lie between 2^-{0} and 2^{0}, and have at most {1} characters",
                                    limits::number_exponent, limits::number_characters),
                .kind = Failure::Kind::uncatchable};
}

/// The number 0.`digits` * 10^`point`.
struct Decimal {
  std::string digits;
  long point{};

  [[nodiscard]] std::string plain() const {
    if (point <= 0) return "0." + std::string(-point, '0') + digits;
    if (point >= std::ssize(digits)) return digits + std::string(point - digits.size(), '0');
    return digits.substr(0, point) + '.' + digits.substr(point);
  }

  [[nodiscard]] std::string scientific(char e) const {
    return fmt::format("{}{}{}{}{:+03}", digits.front(), digits.size() > 1 ? "." : "", digits.substr(1), e,
                       point - 1);
  }
};

}  // namespace

class Number::Big {
 public:
  explicit Big(mpfr_prec_t precision) {
    thread_local const ThreadScratch scratch;
    mpfr_init2(value_, precision);
  }
  explicit Big(const Number& number) : Big(number.bits_) {
    if (number.big_) {
      mpfr_set(value_, number.big_->get(), MPFR_RNDN);
    } else {
      mpfr_set_sj(value_, number.small_, MPFR_RNDN);
    }
  }
  Big(const Big&) = delete;
  Big& operator=(const Big&) = delete;
  ~Big() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }
  [[nodiscard]] mpfr_srcptr get() const { return value_; }

  using Operation = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  static Number apply(Operation operation, const Number& left, const Number& right, int precision = 0) {
    Big result{std::max({left.bits_, right.bits_, precision})};
    operation(result.get(), Big{left}.get(), Big{right}.get(), MPFR_RNDN);
    return Number{result};
  }

  static Number rounded(const Number& number, mpfr_rnd_t direction) {
    if (number.is_small()) return number;
    Big result{number};
    mpfr_rint(result.get(), result.get(), direction);
    return mpfr_zero_p(result.get()) ? Number{0, number.bits_} : Number{result};
  }

  /// The shortest decimal that reads back as this number, without its sign. The number must be finite.
  [[nodiscard]] Decimal shortest() const {
    if (mpfr_zero_p(value_)) return {"0", 1};
    // Every decimal of up to this length converts to binary and back unchanged, so a shorter result appears
    // here with trailing zeros.
    auto length = static_cast<std::size_t>(static_cast<double>(mpfr_get_prec(value_) - 1) * std::log10(2.0));
    auto decimal = to_decimal(length);
    while (!identifies(decimal)) decimal = to_decimal(++length);
    decimal.digits.erase(decimal.digits.find_last_not_of('0') + 1);
    return decimal;
  }

 private:
  [[nodiscard]] Decimal to_decimal(std::size_t length) const {
    Decimal decimal{std::string(length + 2, '\0')};
    mpfr_get_str(decimal.digits.data(), &decimal.point, 10, length, value_, MPFR_RNDN);
    decimal.digits = decimal.digits.substr(mpfr_signbit(value_) ? 1 : 0, length);
    return decimal;
  }

  // Whether `decimal` reads back as this number. It must be within half a unit in the last place. Exactly
  // half is enough if rounding to even gives this number.
  [[nodiscard]] bool identifies(const Decimal& decimal) const {
    const auto precision = mpfr_get_prec(value_);
    Big gap{2 * precision};
    const auto text =
        fmt::format("{}0.{}e{}", mpfr_signbit(value_) ? "-" : "", decimal.digits, decimal.point);
    mpfr_set_str(gap.get(), text.c_str(), 10, MPFR_RNDN);
    mpfr_sub(gap.get(), gap.get(), value_, MPFR_RNDN);
    mpfr_abs(gap.get(), gap.get(), MPFR_RNDN);
    const auto order = mpfr_cmp_ui_2exp(gap.get(), 1, mpfr_get_exp(value_) - precision - 1);
    return order < 0 || (order == 0 && mpfr_min_prec(value_) < precision);
  }

  mpfr_t value_;
};

Number::Number(std::int64_t whole, int bits) : small_(whole), bits_(bits) {}

Number::Number(const Big& big) : bits_(static_cast<int>(mpfr_get_prec(big.get()))) {
  const auto* value = big.get();
  if (mpfr_nan_p(value)) raise({}, "the result is not a number");
  if (mpfr_regular_p(value) && std::labs(mpfr_get_exp(value)) > limits::number_exponent) out_of_range();
  const bool negative_zero = mpfr_zero_p(value) && mpfr_signbit(value);
  if (mpfr_integer_p(value) && !negative_zero && fits_small(mpfr_get_sj(value, MPFR_RNDZ))) {
    small_ = mpfr_get_sj(value, MPFR_RNDZ);
    return;
  }
  auto copy = std::make_shared<Big>(bits_);
  mpfr_set(copy->get(), value, MPFR_RNDN);
  big_ = std::move(copy);
}

Number Number::from_double(double value) {
  Big big{double_bits};
  mpfr_set_d(big.get(), value, MPFR_RNDN);
  return Number{big};
}

std::optional<Number> Number::parse(std::string_view text) {
  std::int64_t whole = 0;
  const auto [stop, problem] = std::from_chars(text.begin(), text.end(), whole);
  if (problem == std::errc{} && stop == text.end() && fits_small(whole) && !text.starts_with("-0")) {
    return Number{whole, text_bits};
  }

  const auto magnitude = text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
  const bool infinite = magnitude == "Inf" || magnitude == "inf";
  if (text.empty() || (!infinite && text.find_first_not_of("0123456789.eE+-") != text.npos))
    return std::nullopt;
  if (text.size() > limits::number_characters) out_of_range();
  Big big{text_bits};
  char* rest = nullptr;
  const std::string terminated{text};
  const bool inexact = mpfr_strtofr(big.get(), terminated.c_str(), &rest, 10, MPFR_RNDN) != 0;
  if (*rest != '\0') return std::nullopt;
  if (inexact && !mpfr_regular_p(big.get())) out_of_range();
  return Number{big};
}

std::optional<Number> Number::parse_integer(std::string_view text, int base) {
  const auto digits = text.substr(text.starts_with('+') || text.starts_with('-') ? 1 : 0);
  if (digits.empty() || !std::ranges::all_of(digits, unicode::is_ascii_alphanumeric)) return std::nullopt;
  if (text.size() > limits::number_characters) out_of_range();

  // Above base 36, upper and lower case are different digits. HCL puts lower case first and GMP puts it last,
  // so the case is swapped.
  std::string spelling{digits};
  for (char& c : spelling) c = unicode::is_ascii_letter(c) ? static_cast<char>(c ^ ('a' ^ 'A')) : c;
  mpz_t whole;
  const bool valid = mpz_init_set_str(whole, spelling.c_str(), base) == 0;
  if (text.starts_with('-')) mpz_neg(whole, whole);
  Big big{std::max<mpfr_prec_t>(64, static_cast<mpfr_prec_t>(mpz_sizeinbase(whole, 2)))};
  mpfr_set_z(big.get(), whole, MPFR_RNDN);
  mpz_clear(whole);
  return valid ? std::optional{Number{big}} : std::nullopt;
}

std::optional<std::int64_t> Number::to_integer() const {
  if (is_small()) return small_;
  if (!is_whole() || mpfr_fits_intmax_p(big_->get(), MPFR_RNDZ) == 0) return std::nullopt;
  return mpfr_get_sj(big_->get(), MPFR_RNDZ);
}

double Number::to_double() const {
  return is_small() ? static_cast<double>(small_) : mpfr_get_d(big_->get(), MPFR_RNDN);
}

std::string Number::to_string() const {
  if (is_small()) return std::to_string(small_);
  const bool negative = mpfr_signbit(big_->get());
  if (!is_finite()) return negative ? "-Inf" : "+Inf";
  return (negative ? "-" : "") + big_->shortest().plain();
}

std::string Number::to_string(char notation, std::optional<int> precision) const {
  if (!is_finite()) return to_string();
  const Big big{*this};
  if (!precision && (notation == 'g' || notation == 'G')) {
    const auto decimal = big.shortest();
    const bool plain = decimal.point > -4 && decimal.point <= 6;
    return (mpfr_signbit(big.get()) ? "-" : "") +
           (plain ? decimal.plain() : decimal.scientific(notation == 'g' ? 'e' : 'E'));
  }
  char* printed = nullptr;
  if (mpfr_asprintf(&printed, (std::string{"%.*R"} + notation).c_str(), precision.value_or(6), big.get()) <
      0) {
    out_of_range();
  }
  return std::unique_ptr<char, void (*)(char*)>{printed, mpfr_free_str}.get();
}

std::string Number::to_digits(int base) const {
  mpz_t whole;
  mpz_init(whole);
  mpfr_get_z(whole, Big{*this}.get(), MPFR_RNDZ);
  std::string digits(mpz_sizeinbase(whole, base) + 2, '\0');
  mpz_get_str(digits.data(), base, whole);
  mpz_clear(whole);
  digits.erase(digits.find('\0'));
  return digits;
}

bool Number::is_whole() const { return is_small() || mpfr_integer_p(big_->get()) != 0; }
bool Number::is_finite() const { return is_small() || mpfr_number_p(big_->get()) != 0; }
Number Number::floor() const { return Big::rounded(*this, MPFR_RNDD); }
Number Number::ceil() const { return Big::rounded(*this, MPFR_RNDU); }
Number Number::abs() const { return (is_small() ? small_ < 0 : mpfr_signbit(big_->get())) ? -*this : *this; }

Number Number::operator-() const {
  if (is_small() && fits_small(small_) && small_ != 0) return {-small_, bits_};
  Big result{*this};
  mpfr_neg(result.get(), result.get(), MPFR_RNDN);
  return Number{result};
}

Number Number::operator+(const Number& other) const {
  std::int64_t sum = 0;
  if (is_small() && other.is_small() && !__builtin_add_overflow(small_, other.small_, &sum) &&
      fits_small(sum)) {
    return {sum, std::max(bits_, other.bits_)};
  }
  return Big::apply(mpfr_add, *this, other);
}

Number Number::operator-(const Number& other) const {
  if (is_small() && other.is_small() && other.small_ == 0) return {small_, std::max(bits_, other.bits_)};
  return *this + -other;
}

Number Number::operator*(const Number& other) const {
  const auto bits = std::max(bits_, other.bits_);
  std::int64_t product = 0;
  if (is_small() && other.is_small() && !__builtin_mul_overflow(small_, other.small_, &product) &&
      fits_small(product) && (product != 0 || (small_ >= 0 && other.small_ >= 0))) {
    return {product, bits};
  }
  // Unlike the other operators, multiplication increases the precision if the result needs it.
  Big wide{Big::apply(mpfr_mul, *this, other, text_bits)};
  mpfr_prec_round(wide.get(), std::max<mpfr_prec_t>(bits, mpfr_min_prec(wide.get())), MPFR_RNDN);
  return Number{wide};
}

Number Number::operator/(const Number& other) const { return Big::apply(mpfr_div, *this, other); }

Number Number::operator%(const Number& other) const {
  if (other == Number{}) return *this;
  if (is_small() && other.is_small() && other.small_ > 0) return {small_ % other.small_, bits_};
  if (!is_finite() || !other.is_finite()) raise({}, "infinity has no remainder");
  // Each step rounds to the dividend's precision.
  Big work{bits_};
  mpfr_set(work.get(), Big{Big::rounded(*this / other, MPFR_RNDZ)}.get(), MPFR_RNDN);
  mpfr_mul(work.get(), work.get(), Big{other}.get(), MPFR_RNDN);
  mpfr_sub(work.get(), Big{*this}.get(), work.get(), MPFR_RNDN);
  return Number{work};
}

std::weak_ordering Number::operator<=>(const Number& other) const {
  if (is_small() && other.is_small()) return small_ <=> other.small_;
  return mpfr_cmp(Big{*this}.get(), Big{other}.get()) <=> 0;
}

bool Number::operator==(const Number& other) const {
  if (std::is_eq(*this <=> other)) return true;
  // Fractions of different precisions are equal if they print alike.
  return bits_ != other.bits_ && !is_whole() && !other.is_whole() && to_string() == other.to_string();
}

}  // namespace consul_sync::hcl
