// The parsers of short texts. The first byte selects one. Where it takes several texts, each has a line.

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/duration.h"
#include "base/host_port.h"
#include "cli/flags.h"
#include "config/functions/functions.h"
#include "config/functions/patterns.h"
#include "config/hcl/parse.h"
#include "config/hcl/small_budget.h"
#include "config/jobspec/url.h"
#include "config/jobspec/versions.h"
#include "fuzz/properties.h"
#include "fuzz/targets.h"

namespace consul_sync::fuzz {
namespace {

void check_duration(std::string_view text) {
  const auto duration = parse_duration(text);
  if (!duration) return;
  require(parse_duration(format_duration(*duration)) == duration, "a duration survives a round trip");
}

void check_host_port(std::string_view text) {
  const auto parsed = parse_host_port(text);
  if (!parsed) return;
  const int port = parsed->port.value_or(80);
  require(port >= 0 && port <= highest_port, "a port is in range");
  require(parse_host_port(host_and_port(parsed->host, port)) == HostPort{parsed->host, port},
          "a host and port survive a round trip");
}

void check_escaping(std::string_view text) {
  const auto quoted = in_quotes(text);
  require(
      is_utf8(quoted) && std::ranges::none_of(quoted, [](unsigned char c) { return c < ' ' || c == 0x7f; }),
      "quoted text is UTF-8 with no control character");
  require(!is_printable(text) || printable(text) == text, "printable text needs no escape");
}

void check_url(std::string_view reference) {
  constexpr std::string_view origin = "http://host:80";
  const auto url = jobspec::resolve_url("http", "host:80", reference);
  if (!url) return require_printable(url.error().message);
  if (reference.starts_with("//")) return;
  require(url->starts_with(origin), "a path keeps the host", *url);
  const auto rest = url->substr(origin.size());
  require(rest.empty() || rest.find_first_of("/?#") == 0, "a path cannot extend the host", *url);
  if (!rest.starts_with("//"))
    require(jobspec::resolve_url("http", "host:80", rest) == url, "a resolved URL resolves to itself", *url);
}

void check_versions(std::string_view text) {
  const auto lines = split_at(text, '\n', 2);
  const auto& version = lines[0];
  const auto& range = lines[1];
  for (const auto rules : {jobspec::VersionRules::loose, jobspec::VersionRules::semver}) {
    require(!is_in_range(version, range, rules) || is_version_range(range, rules),
            "only a valid range matches");
  }
  const auto holds = [](const std::string& left, const char* relation, const std::string& right) {
    return is_in_range(left, relation + (" " + right), jobspec::VersionRules::semver);
  };
  const auto is_one_version = [&](const std::string& each) {
    return each.find(',') == each.npos && holds(each, "=", each);
  };
  if (!is_one_version(version) || !is_one_version(range)) return;
  require(holds(version, "<", range) == holds(range, ">", version), "the order of versions is antisymmetric");
  require(holds(version, "<", range) != holds(version, ">=", range), "the order of versions is total");
}

void check_glob(std::string_view text) {
  const std::string name{text};
  const RE2 pattern{functions::glob_to_pattern(name), RE2::Quiet};
  if (!is_utf8(name) || name.find_first_of("[{\\") != name.npos) return;
  require(RE2::FullMatch(name, pattern), "a glob with only * and ? matches its own text");
}

/// Evaluates HCL in which `a`, `b` and `c` are the lines of a text.
class WithLines {
 public:
  explicit WithLines(std::string_view text) {
    // HCL's strings are always UTF-8, so other bytes are escaped.
    const auto lines = split_at(text, '\n', 3);
    for (const char* name : {"a", "b", "c"}) {
      const auto& line = lines.at(name[0] - 'a');
      scope_ = scope_.with(name, hcl::Value::string(is_utf8(line) ? line : printable(line)));
    }
  }

  std::optional<hcl::Value> evaluate(const char* expression) {
    const auto parsed = hcl::parse_expression(hcl::Source::make("input", expression));
    const auto value = parsed.value().expression(scope_).evaluate();
    if (value) return *value;
    require_printable(hcl::render(value.error()));
    return {};
  }

  /// If `first` has a value, `second` must have the same one.
  void require_equal(const char* first, const char* second) {
    const auto expected = evaluate(first);
    require(!expected || evaluate(second) == expected || scope_.exhausted(),
            fmt::format("{} == {}", first, second));
  }

 private:
  hcl::Scope scope_{hcl::testing::with_small_budget(hcl::Scope{{.functions = functions::nomad()}})};
};

void check_format(std::string_view text) {
  WithLines lines{text};
  lines.require_equal("a", R"(format(replace(a, "%", "%%")))");
  lines.require_equal("format(a, b)", "formatlist(a, [b])[0]");
  lines.require_equal("format(a, b, c * 1)", "formatlist(a, b, [c * 1])[0]");
}

void check_time(std::string_view text) {
  WithLines lines{text};
  lines.require_equal(R"(timeadd(a, "0"))", R"(formatdate("YYYY-MM-DD'T'hh:mm:ssZ", a))");
  lines.require_equal(R"(timeadd(timeadd(timeadd(a, "0"), "90m"), "-1.5h"))", R"(timeadd(a, "0"))");
  lines.evaluate("formatdate(c, timeadd(a, b))");
}

void check_network(std::string_view text) {
  WithLines lines{text};
  lines.require_equal("cidrsubnet(a, b, c)", "cidrsubnet(cidrsubnet(a, b, c), 0, 0)");
  lines.require_equal("cidrsubnets(a, b, c)[0]", "cidrsubnet(a, b, 0)");
  lines.require_equal("cidrhost(a, -1)", "cidrhost(cidrsubnet(a, 0, 0), -1)");
}

void check_encodings(std::string_view text) {
  WithLines lines{text};
  lines.require_equal("a", "base64decode(base64encode(a))");
  lines.require_equal("base64decode(a)", "base64decode(base64encode(base64decode(a)))");
  lines.require_equal(R"(regex_replace(a, b, c) == null ? "" : a)", R"(regex_replace(a, b, "$0"))");
  lines.evaluate(R"(csvdecode(join("\n", [a, b, c])))");
}

/// The flags of an imaginary command, with one of each kind.
struct CommandLine {
  bool verbose{};
  std::optional<std::string> owner;
  std::optional<int> port;
  std::optional<Duration> timeout;
  std::vector<std::string> tags;
  std::map<std::string, std::string> meta;
  std::vector<std::string> operands;
  bool operator==(const CommandLine&) const = default;

  Result<> parse(const std::vector<std::string>& words) {
    cli::Flags flags;
    flags.toggle("verbose", verbose, "");
    flags.option("owner", "NAME", cli::into(owner), "");
    flags.option("port", "N", cli::into(port, 1, highest_port), "");
    flags.option("timeout", "D", cli::into_positive(timeout), "");
    flags.repeated("tag", "TAG", cli::into(tags), "");
    flags.repeated("meta", "K=V", cli::into(meta), "");
    flags.operands(operands);
    return flags.parse(words);
  }

  [[nodiscard]] std::vector<std::string> words() const {
    std::vector<std::string> all;
    if (verbose) all.emplace_back("--verbose");
    if (owner) all.push_back("--owner=" + *owner);
    if (port) all.push_back(fmt::format("--port={}", *port));
    if (timeout) all.push_back("--timeout=" + format_duration(*timeout));
    for (const auto& tag : tags) all.push_back("--tag=" + tag);
    for (const auto& [key, value] : meta) all.push_back(fmt::format("--meta={}={}", key, value));
    all.emplace_back("--");
    all.insert(all.end(), operands.begin(), operands.end());
    return all;
  }
};

void check_flags(std::string_view text) {
  // A program's arguments cannot hold a NUL.
  const auto words = split_at(text.substr(0, text.find('\0')), '\n');
  CommandLine first;
  if (const auto parsed = first.parse(words); !parsed) return require_printable(parsed.error().message);
  CommandLine second;
  require(second.parse(first.words()) && second == first, "a command line survives a round trip");
}

}  // namespace

void fuzz_text(std::string_view input) {
  static constexpr auto parsers = std::to_array<Parser>({{'d', check_duration},
                                                         {'h', check_host_port},
                                                         {'q', check_escaping},
                                                         {'u', check_url},
                                                         {'v', check_versions},
                                                         {'g', check_glob},
                                                         {'%', check_format},
                                                         {'t', check_time},
                                                         {'n', check_network},
                                                         {'e', check_encodings},
                                                         {'f', check_flags}});
  check_selected(parsers, input);
}

}  // namespace consul_sync::fuzz
