#include "cli/flags.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <getopt.h>

#include "base/collections.h"
#include "base/duration.h"
#include "base/scanning.h"
#include "base/text.h"
#include "cli/suggest.h"

namespace consul_sync::cli {
namespace {

/// Returns `name`, given `--name`, `-name` or `--name=value`.
std::string_view name_in(std::string_view word) {
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return word.substr(0, word.find('='));
}

// The message leaves out the flag's value, which may be a secret, as in `--token=...`.
tl::unexpected<Error> unknown_flag(std::string_view word, const std::vector<Flag>& flags,
                                   std::string_view advice) {
  const auto name = name_in(word);
  const auto names = transformed(flags, [](const Flag& flag) { return "--" + flag.name; });
  return bad_usage(fmt::format("unknown flag {}{}{}", printable(word.substr(0, word.find('='))), advice,
                               did_you_mean("--" + std::string{name}, names)));
}

/// Finds a flag's value. `words` is the rest of the command line, beginning with the flag itself.
Result<std::string> value_of(const Flag& flag, std::span<const std::string> words,
                             const std::vector<Flag>& all) {
  const auto equals = words.front().find('=');
  if (flag.takes_boolean && equals == std::string::npos) return "true";
  if (flag.value.empty() && !flag.takes_boolean) {
    if (equals != std::string::npos) return bad_usage(fmt::format("--{} takes no value", flag.name));
    return "";
  }
  if (equals != std::string::npos) return words.front().substr(equals + 1);
  // With an unset variable, `--owner $UNSET --sidecar` must not take the next flag as the owner. A flag that
  // repeats, such as --tag, takes any text.
  const auto is_flag = [&](const std::string& word) {
    return word == "--" ||
           (word.starts_with("--") && std::ranges::count(all, name_in(word), &Flag::name) > 0);
  };
  if (words.size() > 1 && (flag.repeats || !is_flag(words[1]))) return words[1];
  return bad_usage(fmt::format("--{0} needs a value: --{0} {1}", flag.name, flag.value));
}

Result<> read_flag(const Flag& flag, const std::string& value, std::map<std::string, std::string>& earlier) {
  const auto& first = earlier.try_emplace(flag.name, value).first->second;
  if (!flag.repeats && first != value) {
    return bad_usage(fmt::format("--{} is given twice, as {} and as {}; it takes one value", flag.name,
                                 in_quotes(first), in_quotes(value)));
  }
  return flag.read(value).or_else([&](const Error& error) -> Result<> {
    return bad_usage(fmt::format("--{} needs {}, not {}", flag.name, error.message, in_quotes(value)));
  });
}

/// Walks through a command line with getopt.
class Scanner {
 public:
  static constexpr int end = -1;
  static constexpr int operand = 1;

  Scanner(std::span<const std::string> words, const std::vector<Flag>& flags) : words_{""} {
    words_.insert(words_.end(), words.begin(), words.end());
    for (auto& word : words_) pointers_.push_back(word.data());
    pointers_.push_back(nullptr);
    for (const auto& flag : flags)
      table_.push_back({flag.name.c_str(), flag.value.empty() ? no_argument : required_argument, nullptr, 0});
    table_.push_back({});
    optind = 0;
    opterr = 0;
  }

  [[nodiscard]] std::span<const std::string> rest() const {
    return std::span{words_}.subspan(std::max(optind, 1));
  }

  // Long flags may have one dash, as in Consul's and Nomad's commands. "-" keeps operands in their order.
  int next() {
    return getopt_long_only(static_cast<int>(words_.size()), pointers_.data(), "-", table_.data(), nullptr);
  }

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
  std::vector<::option> table_;
};

template <class Store>
Reader unless_empty(Store store) {
  return [store](const std::string& value) -> Result<> {
    if (value.empty()) return expecting("a value");
    store(value);
    return {};
  };
}

}  // namespace

void Flags::heading(std::string title) { heading_ = std::move(title); }

void Flags::toggle(std::string name, bool& target, std::string help) {
  const auto turn_on = [&target](const std::string&) -> Result<> {
    target = true;
    return {};
  };
  option(std::move(name), "", turn_on, std::move(help));
}

void Flags::boolean(std::string name, bool& target, std::string help) {
  const auto read = [&target](const std::string& value) -> Result<> {
    target = parse_boolean(value) == true;
    return parse_boolean(value) ? Result<>{} : expecting("true or false");
  };
  option(std::move(name), "", read, std::move(help));
  flags_.back().takes_boolean = true;
}

void Flags::option(std::string name, std::string value, Reader read, std::string help) {
  flags_.push_back({.name = std::move(name),
                    .value = std::move(value),
                    .help = std::move(help),
                    .read = std::move(read),
                    .heading = heading_});
}

void Flags::repeated(std::string name, std::string value, Reader read, std::string help) {
  option(std::move(name), std::move(value), std::move(read), std::move(help));
  flags_.back().repeats = true;
}

void Flags::refuse(std::string name, std::string message) { refusals_[std::move(name)] = std::move(message); }

void Flags::operands(std::vector<std::string>& target) { operands_ = &target; }

void Flags::trailing(std::vector<std::string>& target) { trailing_ = &target; }

Result<> Flags::parse(std::span<const std::string> words) const {
  Scanner scanner{words, flags_};
  std::map<std::string, std::string> given;
  std::vector<std::string> plain;
  for (auto rest = scanner.rest();; rest = scanner.rest()) {
    const int found = scanner.next();
    if (found == Scanner::end) break;
    const auto& word = rest.front();
    if (found == Scanner::operand) {
      plain.push_back(word);
      continue;
    }
    // getopt takes abbreviations too, which a later release's flags would make ambiguous.
    const auto name = name_in(word) == "h" ? "help" : name_in(word);
    const auto flag = std::ranges::find(flags_, name, &Flag::name);
    if (flag == flags_.end()) {
      if (const auto refusal = refusals_.find(std::string{name}); refusal != refusals_.end()) {
        return bad_usage(refusal->second);
      }
      const bool lacks_dashes =
          trailing_ != nullptr && !plain.empty() && std::ranges::count(words, "--") == 0;
      return unknown_flag(word, flags_, lacks_dashes ? "; the command and its own flags go after --" : "");
    }
    const auto value = value_of(*flag, rest, flags_);
    if (!value) return fail(value.error());
    if (auto read = read_flag(*flag, *value, given); !read) return read;
  }

  auto& after_dashes = trailing_ != nullptr ? *trailing_ : plain;
  after_dashes.insert(after_dashes.end(), scanner.rest().begin(), scanner.rest().end());
  if (operands_ != nullptr) {
    *operands_ = std::move(plain);
  } else if (!plain.empty()) {
    return bad_usage(fmt::format("unexpected argument {}", in_quotes(plain.front())));
  }
  return {};
}

void refuse_common_guesses(Flags& flags) {
  flags.refuse(
      "token",
      "there is no --token, since other users can read a command line; set CONSUL_HTTP_TOKEN or give "
      "--token-file");
  flags.refuse(
      "dry-run",
      "there is no --dry-run; `consul-sync plan` shows what apply would do, and purge only lists without "
      "--yes");
  flags.refuse("name", "--name is for `consul-sync exec`; the other commands read services from files");
}

Reader into(std::string& text) {
  return unless_empty([&text](const std::string& value) { text = value; });
}

Reader into(std::optional<std::string>& text) {
  return unless_empty([&text](const std::string& value) { text = value; });
}

Reader into(std::vector<std::string>& list) {
  return unless_empty([&list](const std::string& value) { list.push_back(value); });
}

Reader into(std::map<std::string, std::string>& pairs) {
  return [&pairs](const std::string& value) -> Result<> {
    const auto equals = value.find('=');
    if (equals == 0 || equals == std::string::npos) return expecting("KEY=VALUE");
    pairs[value.substr(0, equals)] = value.substr(equals + 1);
    return {};
  };
}

Reader into(std::optional<Duration>& duration) {
  return [&duration](const std::string& value) -> Result<> {
    duration = parse_duration(value);
    if (!duration || *duration < Duration::zero()) return expecting("a duration such as 500ms, 30s or 1m30s");
    return {};
  };
}

Reader into_positive(std::optional<Duration>& duration) {
  return [&duration](const std::string& value) -> Result<> {
    if (auto read = into(duration)(value); !read) return read;
    if (*duration == Duration::zero()) return expecting("a duration above zero");
    return {};
  };
}

Reader into(std::optional<int>& number, int least, int most) {
  return [&number, least, most](const std::string& value) -> Result<> {
    number = parse_number<int>(value);
    if (!number || *number < least || *number > most)
      return expecting(fmt::format("a number from {} to {}", least, most));
    return {};
  };
}

tl::unexpected<Error> expecting(std::string what) { return bad_usage(std::move(what)); }

tl::unexpected<Error> bad_usage(std::string message) {
  return fail(Error::Kind::invalid, std::move(message));
}

}  // namespace consul_sync::cli
