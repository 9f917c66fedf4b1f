#include "base/encodings.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "config/functions/families.h"
#include "config/hcl/data.h"
#include "config/hcl/unicode.h"

namespace consul_sync::functions {
namespace {

using hcl::unicode::is_ascii_alphanumeric;

bool holds_infinity(const Value& value) {
  if (value.is_null()) return false;
  if (value.kind() == Kind::number) return !value.as_number().is_finite();
  return !hcl::is_primitive(value.kind()) && std::ranges::any_of(value.items(), holds_infinity);
}

Value from_data(Call& call, const hcl::Data& data) {
  using Is = hcl::Data::Kind;
  if (data.kind == Is::null) return {};
  if (data.kind == Is::boolean) return Value::boolean(data.text == "true");
  if (data.kind == Is::string) return call.budget().text(std::string{data.text});
  if (data.kind == Is::number) {
    auto number = Value::number(Number::parse(data.text).value());
    call.budget().walk(number);
    return number;
  }
  if (data.kind == Is::list) {
    Value::Items items;
    for (const auto& item : data.items) items.push_back(from_data(call, item));
    return call.budget().charge_collection(Value::tuple(std::move(items)));
  }
  Value::Entries entries;
  for (const auto& member : data.members()) {
    entries.emplace_back(call.budget().text(std::string{member.key}).as_string(),
                         from_data(call, member.value));
  }
  return call.budget().charge_collection(Value::object(std::move(entries)));
}

/// Reads CSV as in RFC 4180, and skips empty lines.
class CsvReader {
 public:
  explicit CsvReader(Call& call) : call_(call), rest_(call.string(0)) {}

  /// Returns the fields of the next row, or none at the end of the text.
  std::vector<std::string> row() {
    while (!rest_.empty() && accept_line_end()) {
    }
    std::vector<std::string> fields;
    if (rest_.empty()) return fields;
    do {
      call_.budget().spend(4);
      fields.push_back(accept("\"") ? quoted() : plain());
    } while (accept(","));
    if (!accept_line_end()) call_.fail(0, "a quote is out of place");
    return fields;
  }

 private:
  bool accept(std::string_view wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }

  bool accept_line_end() {
    return rest_.empty() || accept("\n") || accept("\r\n") || (rest_ == "\r" && accept("\r"));
  }

  std::string plain() {
    auto field = rest_.substr(0, rest_.find_first_of(",\"\n"));
    if (field.ends_with('\r') && !rest_.substr(field.size()).starts_with(',')) field.remove_suffix(1);
    rest_.remove_prefix(field.size());
    return std::string{field};
  }

  std::string quoted() {
    std::string field;
    while (rest_.starts_with("\"\"") || !accept("\"")) {
      if (rest_.empty()) call_.fail(0, "a quoted field is never closed");
      if (rest_.starts_with("\"\"") || rest_.starts_with("\r\n")) rest_.remove_prefix(1);
      field += rest_.front();
      rest_.remove_prefix(1);
    }
    return field;
  }

  Call& call_;
  std::string_view rest_;
};

}  // namespace

Value checked_text(Call& call, std::string bytes, std::string_view what) {
  if (hcl::unicode::find_invalid(bytes) != std::string::npos)
    call.fail(0, fmt::format("{} is not UTF-8", what));
  return call.budget().text(std::move(bytes));
}

std::string json_text(Call& call, const Value& value) {
  if (holds_infinity(value)) call.fail("JSON has no infinity");
  call.budget().spend(value.extent().text_bytes / 4);
  return hcl::to_json(value);
}

Value base64encode(Call& call) { return call.budget().text(to_base64(call.string(0))); }

Value base64decode(Call& call) {
  auto text = call.string(0);
  call.budget().spend(text.size() / 4);
  std::erase_if(text, [](char c) { return c == '\n' || c == '\r'; });
  auto bytes = from_base64(text);
  if (!bytes) call.fail(0, "this is not base64");
  return checked_text(call, std::move(*bytes), "the decoded text");
}

Value urlencode(Call& call) {
  call.budget().spend(call.string(0).size());
  auto text = percent_encoded(call.string(0), [](char c) {
    return is_ascii_alphanumeric(c) || std::string_view{"-_.~ "}.find(c) != std::string_view::npos;
  });
  std::ranges::replace(text, ' ', '+');
  return call.budget().text(std::move(text));
}

Value jsonencode(Call& call) { return call.budget().text(json_text(call, call.nullable(0))); }

Value jsondecode(Call& call) {
  call.budget().spend(10 + call.string(0).size());
  const auto source = hcl::Source::make("", call.string(0));
  const auto parsed = hcl::parse_json_data(source);
  if (parsed) return from_data(call, parsed->root);
  const auto [line, column] = source->position(parsed.error().range.begin);
  call.budget().spend(100 *
                      std::min(call.string(0).size(), hcl::limits::nesting));  // For unwinding the parser.
  call.fail(0, fmt::format("at line {}, column {} of the JSON: {}", line, column, parsed.error().message));
}

Value csvdecode(Call& call) {
  call.budget().spend(call.string(0).size() / 4);
  CsvReader reader{call};
  const auto header = reader.row();
  if (header.empty()) call.fail(0, "there is no header line");
  const auto object_of = [&](std::vector<std::string> fields) {
    if (fields.size() != header.size())
      call.fail(0, fmt::format("a line has {} fields, and the header {}", fields.size(), header.size()));
    Value::Entries entries;
    for (auto& field : fields)
      entries.emplace_back(header[entries.size()], call.budget().text(std::move(field)));
    return call.budget().charge_collection(Value::object(std::move(entries)));
  };
  const auto shape = object_of(header);
  if (shape.keys().size() != header.size()) call.fail(0, "two columns have the same name");
  Value::Items rows;
  for (auto fields = reader.row(); !fields.empty(); fields = reader.row())
    rows.push_back(object_of(std::move(fields)));
  return Value::list(shape.type(), std::move(rows));
}

}  // namespace consul_sync::functions
