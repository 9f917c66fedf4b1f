#include "config/input/parse.h"

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/container/container.h"
#include "config/definition/read.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::input {
namespace {

/// A diagnostic never quotes a line with the word "token" or "header". A misspelt key lacks that word and is
/// sure to get a diagnostic, so its line must be hidden too.
void conceal_misspelt_tokens(const hcl::Data& data, hcl::Source& source) {
  constexpr std::array<std::string_view, 2> secret_keys{"token", "header"};
  for (const auto& item : data.items) conceal_misspelt_tokens(item, source);
  for (const auto& [key, key_range, value] : data.members()) {
    if (!hcl::did_you_mean(key, secret_keys).empty()) source.conceal(key_range.through(value.range));
    conceal_misspelt_tokens(value, source);
  }
}

hcl::Outcome<ParsedFile> as_definitions(hcl::Source& source, hcl::DataDocument data) {
  conceal_misspelt_tokens(data.root, source);
  if (definition::is_definition_file(data.root)) return data;
  if (data.root.members().empty()) {
    return tl::unexpected{hcl::error(fields::start_of(source), "this file is empty",
                                     "to declare no services, write: services = []")};
  }
  constexpr std::array<std::string_view, 3> expected{"job", "service", "services"};
  const auto& first = data.root.members().front();
  auto hint = hcl::did_you_mean(first.key, expected);
  if (hint.empty()) hint = R"(its top level needs "job", "service" or "services")";
  return tl::unexpected{hcl::error(
      first.key_range, "this file is neither a Nomad job nor Consul service definitions", std::move(hint))};
}

hcl::Outcome<ParsedFile> parse_json(const hcl::SourcePtr& source) {
  auto json = hcl::parse_json_data(source);
  if (!json) return tl::unexpected{std::move(json.error())};
  if (container::is_inspect_output(json->root)) return InspectOutput{std::move(*json)};
  if (json->root.kind == hcl::Data::Kind::list) {
    if (std::ranges::any_of(json->root.items, definition::is_catalog_registration)) {
      return tl::unexpected{hcl::error(
          fields::start_of(*source), "this is a list of catalog registrations, and a file can hold only one",
          R"(put each in a file of its own, or declare them all in {"services": [...]})")};
    }
    // `docker inspect` prints an empty list when it fails, so that never means "no services".
    return tl::unexpected{hcl::error(fields::start_of(*source),
                                     "this list holds no output of `docker inspect`",
                                     R"(to declare no services, write: {"services": []})")};
  }
  auto job = jobspec::JobFile::from_json(source, *json);
  if (!job) return tl::unexpected{std::move(job.error())};
  if (*job) return std::move(**job);
  return as_definitions(*source, std::move(*json));
}

/// Whether a text that does not parse was meant to be evaluated, judged by the blocks that its lines open.
bool resembles_hcl2(std::string_view text) {
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    line = trimmed(line);
    const auto word = line.substr(0, line.find_first_of(" \t\"{"));
    const auto rest = trimmed(line.substr(word.size()));
    const bool is_misspelt_job =
        rest.starts_with('"') && !hcl::did_you_mean(word, std::array<std::string_view, 1>{"job"}).empty();
    return is_misspelt_job ||
           ((word == "job" || word == "variables" || asks_for_evaluation(word)) && !rest.starts_with('='));
  });
}

/// Whether the text is JSON that has comments before its opening brace.
bool is_json_after_comments(std::string_view text) {
  while (true) {
    text = trimmed(text);
    const bool is_block = text.starts_with("/*");
    if (!is_block && !text.starts_with("//") && !text.starts_with('#')) return text.starts_with('{');
    const std::string_view terminator = is_block ? "*/" : "\n";
    const auto end = text.find(terminator, 1);
    if (end == text.npos) return false;
    text.remove_prefix(end + terminator.size());
  }
}

bool has_block_to_evaluate(const hcl::Data& root) {
  return std::ranges::any_of(root.members(), [](const hcl::Member& member) {
    return asks_for_evaluation(member.key) && member.value.kind == hcl::Data::Kind::object;
  });
}

/// Jobs and definitions with variables are HCL2, and other definitions HCL1. Neither syntax contains the
/// other.
hcl::Outcome<ParsedFile> parse_hcl(const hcl::SourcePtr& source) {
  const auto native = hcl::parse_native(source);
  if (native) {
    if (auto job = jobspec::JobFile::from_native(source, *native)) return std::move(*job);
    if (auto evaluated = EvaluatedDefinition::from_native(source, *native)) return std::move(*evaluated);
  } else if (source->text().find("sensitive") != std::string_view::npos) {
    source->conceal(native.error().range);  // The line may be the default of a sensitive variable.
  }
  auto data = hcl::parse_hcl1_data(source);
  if (!native && data && has_block_to_evaluate(data->root)) return tl::unexpected{native.error()};
  if (data && data->root.find("job") == nullptr) return as_definitions(*source, std::move(*data));
  if (!data && is_json_after_comments(source->text())) {
    const auto comment = source->text().find_first_of("/#");
    return tl::unexpected{hcl::error(source->range(comment, comment + 1), "JSON cannot have comments",
                                     "remove the comment, or write the file in HCL")};
  }
  if (!data && !resembles_hcl2(source->text())) return tl::unexpected{std::move(data.error())};
  return tl::unexpected{native ? hcl::error(fields::start_of(*source), "this file has no job and no service")
                               : native.error()};
}

ParsedInput parse_source(const std::filesystem::path& file, const hcl::SourcePtr& source) {
  const auto text = source->text();
  const bool is_list = trimmed(text).starts_with('[');
  // Containers' variables may hold any secret, so no diagnostic quotes such a file, even if it is cut short.
  if (is_list || (text.find(R"("Id":)") != text.npos && text.find(R"("Env":)") != text.npos))
    source->conceal(source->range(0, text.size()));
  return {file, source, is_list || hcl::looks_like_json(*source) ? parse_json(source) : parse_hcl(source)};
}

}  // namespace

ParsedInput read_input(const std::filesystem::path& file, fields::Streams streams) {
  try {
    const auto source = fields::read_source(file, streams);
    return source ? parse_source(file, *source) : ParsedInput{file, nullptr, tl::unexpected{source.error()}};
  } catch (const std::bad_alloc&) {
    return {file, nullptr, tl::unexpected{out_of_memory(file)}};
  }
}

ParsedInput parse_input(const std::filesystem::path& file, std::string text) {
  return parse_source(file, fields::make_source(file, std::move(text)));
}

hcl::Diagnostic out_of_memory(const std::filesystem::path& file) {
  return hcl::error({}, fmt::format("cannot read {}: there is not enough memory", printable(file.string())));
}

}  // namespace consul_sync::input
