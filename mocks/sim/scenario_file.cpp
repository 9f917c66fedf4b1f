#include "sim/scenario_file.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "base/duration.h"
#include "sim/line_reader.h"

namespace consul_sync::mocks {
namespace {

/// Writes a step as the line that `LineReader` reads.
class LineWriter {
 public:
  explicit LineWriter(std::string& out) : out_(out) {}

  template <class T>
  LineWriter& word(const T& value) {
    out_.append(" ").append(text_of(value));
    return *this;
  }

  LineWriter& words(const std::vector<std::string>& values) {
    for (const auto& value : values) word(value);
    return *this;
  }

  template <class T>
  LineWriter& option(std::string_view key, const T& value, const T& unset = {}) {
    if (value != unset) out_ += fmt::format(" {}={}", key, text_of(value));
    return *this;
  }

  template <class Values>
  LineWriter& options(std::string_view key, const Values& values) {
    for (const auto& value : values) option(key, std::optional{value});
    return *this;
  }

  template <class Group>
  LineWriter& groups(std::string_view keyword, std::vector<Group>& all) {
    for (auto& group : all) {
      out_.append(" ").append(keyword);
      group.fields(*this);
    }
    return *this;
  }

 private:
  static std::string text_of(const std::string& text) { return as_word(text); }
  static std::string text_of(int number) { return std::to_string(number); }
  static std::string text_of(bool on) { return on ? "on" : "off"; }
  static std::string text_of(Duration duration) { return format_duration(duration); }
  template <class T>
  static std::string text_of(const std::optional<T>& value) {
    return text_of(*value);
  }
  template <class Enum>
    requires std::is_enum_v<Enum>
  static std::string text_of(Enum value) {
    return std::string{word_for(value)};
  }

  std::string& out_;
};

template <class... Kinds>
bool take_verb(LineReader& reader, std::variant<Kinds...>& action) {
  return ((reader.take_keyword(Kinds::usage.verb) && (action.template emplace<Kinds>(), true)) || ...);
}

template <class... Kinds>
std::vector<step::Usage> usages_of(const std::variant<Kinds...>& /*tag*/) {
  return {Kinds::usage...};
}

std::string form_of(const step::Usage& usage) {
  return fmt::format("{}{}{}", usage.verb, usage.arguments.empty() ? "" : " ", usage.arguments);
}

constexpr auto service_form =
    "SERVICE is NAME [id= task= address= port= tag=... version= tag-override=on sidecar=on token=\n"
    "                 sidecar-token=] [check CHECK]... [role ROLE [successes=N]]...\n"
    "CHECK is ttl|tcp|http [name= id= status=STATUS every=D reap=D]";

void read_arguments(LineReader& reader, Step& into) {
  try {
    std::visit([&](auto& action) { action.fields(reader); }, into.action);
    reader.finish();
  } catch (const BadLine& bad) {
    auto form = form_of(usages_of(into.action).at(into.action.index()));
    if (into.is<step::Declare, step::Register>()) form.append("\n").append(service_form);
    throw BadLine{bad.column, fmt::format("{}\nThe step's form is: {}", bad.what(), form)};
  }
}

Step read_step(LineReader& reader, bool is_first) {
  Step read;
  if (reader.take_keyword("after")) reader.word(read.after_calls);
  const auto column = reader.column();
  if (!take_verb(reader, read.action)) {
    std::string verb;
    reader.word(verb);
    throw BadLine{column, "there is no step " + in_quotes(verb) + "; `consul-sync-sim --help` lists them"};
  }
  read_arguments(reader, read);
  if (read.after_calls != 0 && !read.can_be_deferred())
    throw BadLine{column, "this step cannot be put off; leave out `after`"};
  if (read.is<step::UseAgent>() && !is_first) throw BadLine{column, "the agent is chosen in the first step"};
  if (const auto* inject = std::get_if<step::Inject>(&read.action)) {
    if (const auto* flaw = flaw_in(inject->fault)) throw BadLine{column, flaw};
  }
  return read;
}

}  // namespace

Result<Scenario> parse_scenario(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  Scenario scenario;
  for (int line = 1; !text.empty(); ++line) {
    const auto length = std::min(text.find('\n'), text.size());
    try {
      if (LineReader reader{text.substr(0, length)}; !reader.at_end()) {
        scenario.push_back(read_step(reader, scenario.empty()));
        scenario.back().line = line;
      }
    } catch (const BadLine& bad) {
      return fail(Error::Kind::invalid, fmt::format("{}:{}: {}", line, bad.column, bad.what()));
    }
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  if (scenario.empty()) return fail(Error::Kind::invalid, "1:1: the scenario has no steps");
  return scenario;
}

std::string format_scenario(const Scenario& scenario) {
  std::string text;
  LineWriter writer{text};
  for (auto each : scenario) {
    if (each.after_calls != 0) text += fmt::format("after {} ", each.after_calls);
    text += each.verb();
    std::visit([&](auto& action) { action.fields(writer); }, each.action);
    text += '\n';
  }
  return text;
}

std::string describe_steps() {
  auto usages = usages_of(Step::Action{});
  usages.push_back(
      {"after", "N STEP", "The step waits for N more calls to the agent, and so can land inside a request."});
  std::string text;
  for (const auto& usage : usages) {
    text += fmt::format("  {}\n      ", form_of(usage));
    for (const char letter : usage.meaning) text += letter == '\n' ? "\n      " : std::string{letter};
    text += '\n';
  }
  return fmt::format(
      "{}\n{}\n"
      "ADOPTION is [adopt=on] [adopt-matching=on] [adopt-from=OWNER]. That former owner stops for good.\n"
      "version sets a meta value, every sets the interval or the TTL, and reap the time after which\n"
      "Consul removes a critical service. A token is any name. S is a service's ID or name.\n"
      "D is a time such as 90s. STATUS is passing, warning or critical.\n"
      "A role is probed every 5 seconds, and gives its service the tag role-ROLE.\n",
      text, service_form);
}

}  // namespace consul_sync::mocks
