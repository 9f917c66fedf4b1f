#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "config/functions/families.h"
#include "config/hcl/unicode.h"

namespace consul_sync::functions {
namespace {

/// `%[flags][width][.precision][[argument]]letter`
struct Verb {
  std::string_view flags{};
  std::size_t width{};
  std::optional<int> precision{};
  std::size_t argument{};  // Counted from 1.
  char letter{};

  [[nodiscard]] bool has(char flag) const { return flags.find(flag) != std::string_view::npos; }
};

int base_of(char letter) {
  if (letter == 'b') return 2;
  if (letter == 'o') return 8;
  return letter == 'd' ? 10 : 16;
}

class Formatter {
 public:
  Formatter(Call& call, std::span<const Value> arguments)
      : call_(call), rest_(call.string(0)), arguments_(arguments) {}

  Value run() {
    call_.budget().spend(rest_.size() / 4);
    std::string out;
    std::size_t next = 1;
    std::size_t highest = 0;
    while (!rest_.empty()) {
      out += take(rest_.find('%'));
      if (!accept('%')) break;
      if (accept('%')) {
        out += '%';
        continue;
      }
      const auto verb = take_verb(next);
      next = verb.argument + 1;
      highest = std::max(highest, verb.argument);
      const auto text = formatted(verb);
      call_.budget().allocate(text.size());
      out += text;
    }
    if (highest < arguments_.size()) call_.fail(highest + 1, "the format has no verb for this argument");
    return call_.budget().text(std::move(out));
  }

 private:
  std::string_view take(std::size_t count) {
    const auto taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool accept(char wanted) { return rest_.starts_with(wanted) && !take(1).empty(); }

  int take_count() {
    const auto digits = take(rest_.find_first_not_of("0123456789"));
    int count = 0;
    if (std::from_chars(digits.begin(), digits.end(), count).ec == std::errc::result_out_of_range) {
      call_.fail(0, "a number in the format is too large");
    }
    return count;
  }

  Verb take_verb(std::size_t next) {
    Verb verb{.flags = take(rest_.find_first_not_of("0#-+ ")), .argument = next};
    verb.width = take_count();
    if (accept('.')) verb.precision = take_count();
    if (accept('[')) {
      verb.argument = take_count();
      if (verb.argument == 0 || !accept(']')) call_.fail(0, "expected an argument's number, as in %[1]s");
    }
    if (rest_.empty() || !hcl::unicode::is_ascii_letter(rest_.front()))
      call_.fail(0, "expected a letter after %; write %% for a percent sign");
    verb.letter = take(1).front();
    if (verb.argument > arguments_.size())
      call_.fail(0, fmt::format("there is no argument {} for %{}", verb.argument, verb.letter));
    call_.budget().allocate(verb.width);
    call_.budget().spend(8);
    return verb;
  }

  Value argument_as(const Verb& verb, const Type& type) {
    const auto& argument = arguments_[verb.argument - 1];
    if (argument.is_null()) call_.fail(verb.argument, fmt::format("%{} cannot format null", verb.letter));
    auto converted = call_.budget().convert(argument, type);
    if (!converted) call_.fail(verb.argument, fmt::format("for %{}, {}", verb.letter, converted.error()));
    return std::move(*converted);
  }

  std::string formatted(const Verb& verb) {
    const auto& argument = arguments_[verb.argument - 1];
    call_.budget().walk(argument);
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(verb.letter) != letters.npos;
    };
    if (is_one_of("sq")) return padded(verb, string(verb));
    if (is_one_of("bdoxX")) return integer(verb);
    if (is_one_of("eEfgG")) return real(verb);
    if (verb.letter == 't') return hcl::to_json(argument_as(verb, Type::boolean()));
    if (verb.letter != 'v') call_.fail(0, fmt::format("there is no verb %{}", verb.letter));
    const bool plain = !verb.has('#') && !argument.is_null();
    if (plain && argument.kind() == Kind::string) return padded(verb, argument.as_string());
    if (plain && argument.kind() == Kind::number) {
      const auto& number = argument.as_number();
      const bool is_short = number.is_small() && std::abs(number.to_double()) < 1e6;
      if (!is_short) call_.budget().spend(real_steps);
      return padded(verb, is_short ? number.to_string() : number.to_string('g', {}));
    }
    return padded(verb, json_text(call_, argument));
  }

  std::string string(const Verb& verb) {
    auto text = argument_as(verb, Type::string());
    if (verb.precision > 0) {
      const auto clusters = graphemes(text.as_string());
      if (std::ssize(clusters) > *verb.precision)
        text = Value::string({clusters.front().begin(), clusters[*verb.precision].begin()});
    }
    return verb.letter == 'q' ? json_text(call_, text) : text.as_string();
  }

  std::vector<std::string_view> graphemes(std::string_view text) {
    call_.budget().spend(text.size());
    return hcl::unicode::graphemes(text);
  }

  std::string padded(const Verb& verb, const std::string& text) {
    if (verb.width == 0) return text;
    const std::string padding(verb.width - std::min(verb.width, graphemes(text).size()),
                              verb.has('0') ? '0' : ' ');
    return verb.has('-') ? text + padding : padding + text;
  }

  std::string integer(const Verb& verb) {
    const auto number = argument_as(verb, Type::number()).as_number();
    if (!number.is_whole()) call_.fail(verb.argument, fmt::format("%{} needs a whole number", verb.letter));
    if (verb.precision == 0 && number == Number{}) return "";
    const int base = base_of(verb.letter);
    auto digits = number.abs().to_digits(base);
    if (verb.letter == 'X') {
      std::ranges::transform(digits, digits.begin(),
                             [](char c) { return c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c; });
    }
    const auto fewest = static_cast<std::size_t>(verb.precision.value_or(0));
    call_.budget().allocate(fewest);
    digits.insert(0, fewest - std::min(fewest, digits.size()), '0');
    auto lead = sign(verb, number < Number{});
    if (verb.has('#') && base != 10) lead += base == 8 ? "0" : std::string{'0', verb.letter};
    return aligned(verb, lead, digits, verb.has('0') && !verb.has('-') && !verb.precision);
  }

  std::string real(const Verb& verb) {
    const auto number = argument_as(verb, Type::number()).as_number();
    call_.budget().spend(real_steps + 16 * static_cast<std::size_t>(verb.precision.value_or(0)));
    auto digits = number.to_string(verb.letter, verb.precision);
    const bool negative = digits.starts_with('-');
    const bool signed_anyway = digits.starts_with('+') && !verb.has(' ');
    if (negative || digits.starts_with('+')) digits.erase(0, 1);
    return aligned(verb, signed_anyway ? "+" : sign(verb, negative), digits,
                   verb.has('0') && number.is_finite());
  }

  static std::string sign(const Verb& verb, bool negative) {
    if (negative) return "-";
    if (verb.has('+')) return "+";
    return verb.has(' ') ? " " : "";
  }

  static std::string aligned(const Verb& verb, const std::string& lead, const std::string& digits,
                             bool with_zeros) {
    const std::string padding(verb.width - std::min(verb.width, lead.size() + digits.size()),
                              with_zeros ? '0' : ' ');
    if (with_zeros) return lead + padding + digits;
    return verb.has('-') ? lead + digits + padding : padding + lead + digits;
  }

  static constexpr std::size_t real_steps = 150;

  Call& call_;
  std::string_view rest_;
  std::span<const Value> arguments_;
};

bool is_iterated(const Value& argument) { return !argument.is_null() && hcl::is_sequence(argument.kind()); }

}  // namespace

Value format(Call& call) { return Formatter{call, call.arguments().subspan(1)}.run(); }

Value formatlist(Call& call) {
  const auto arguments = call.arguments().subspan(1);
  call.string(0);
  std::optional<std::size_t> count;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!is_iterated(arguments[i])) continue;
    const auto size = arguments[i].items().size();
    if (count && *count != size)
      call.fail(i + 1, fmt::format("this list has {} items, and an earlier one {}", size, *count));
    count = size;
  }
  Value::Items lines;
  Value::Items row{arguments.begin(), arguments.end()};
  for (std::size_t line = 0; line < count.value_or(1); ++line) {
    call.budget().spend(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (is_iterated(arguments[i])) row[i] = arguments[i].items()[line];
    }
    lines.push_back(Formatter{call, row}.run());
  }
  return Value::list(Type::string(), std::move(lines));
}

}  // namespace consul_sync::functions
