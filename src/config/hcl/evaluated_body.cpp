#include "config/hcl/evaluated_body.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/collections.h"

namespace consul_sync::hcl {

EvaluatedBody::EvaluatedBody(const Body& body, Range range, const std::vector<std::string_view>& skipped,
                             Diagnostics& diagnostics) {
  auto schema = body.own_schema();
  std::erase_if(schema.blocks,
                [&](const BlockSchema& block) { return std::ranges::count(skipped, block.type) > 0; });
  schema.ignored = skipped;
  root_ = from_body(body, schema, range, diagnostics);
}

Data EvaluatedBody::from_body(const Body& body, const Schema& schema, Range range, Diagnostics& diagnostics) {
  const auto content = body.content(schema, diagnostics);
  const auto must_stop = [&] { return body.scope().exhausted() || diagnostics.has_too_many_errors(); };
  std::vector<Member> members;
  for (const auto& [name, name_range, expression] : content.attributes) {
    if (must_stop()) break;
    members.push_back({name, name_range, from_expression(expression)});
    // What follows is left out, so this error must be seen even if nothing needs the value.
    if (body.scope().exhausted()) diagnostics.add(faults_.back());
  }
  for (const auto& block : content.blocks) {
    if (must_stop()) break;
    auto inner = from_body(block.body, block.body.own_schema(), block.range, diagnostics);
    for (auto left = block.labels.size(); left > 0; --left) {
      const auto& label = block.labels[left - 1];
      inner =
          as_object({Member{arena_.keep_text(label.text), label.range, inner}}, label.range, label.secrecy);
    }
    members.push_back({block.type, block.range, inner});
  }
  return as_object(members, range, Secrecy::none);
}

Data EvaluatedBody::from_expression(const Expression& expression) {
  // The items of a list that is written out are evaluated one by one, so that each has its own position.
  std::vector<Data> items;
  while (const auto item = expression.written_item(items.size())) {
    items.push_back(from_expression(*item));
    if (expression.scope().exhausted()) break;
  }
  if (!items.empty()) return as_list(items, expression.range());

  auto value = expression.evaluate();
  if (value) return from_value(*value, expression.range());
  return {.range = expression.range(), .fault = &faults_.emplace_back(std::move(value.error()))};
}

Data EvaluatedBody::from_value(const Value& value, Range range) {
  const auto scalar = [&](Data::Kind kind, std::string_view text) {
    return Data{.kind = kind, .secrecy = value.secrecy(), .range = range, .text = arena_.keep_text(text)};
  };
  if (value.is_null()) return {.range = range};
  if (value.kind() == Kind::string) return scalar(Data::Kind::string, value.as_string());
  if (value.kind() == Kind::number) return scalar(Data::Kind::number, value.as_number().to_string());
  if (value.kind() == Kind::boolean) return scalar(Data::Kind::boolean, value.as_bool() ? "true" : "false");
  if (is_mapping(value.kind())) {
    std::vector<Member> members;
    for (std::size_t i = 0; i < value.keys().size(); ++i)
      members.push_back({arena_.keep_text(value.keys()[i]), range, from_value(value.items()[i], range)});
    return as_object(members, range, value.own_secrecy());
  }
  return as_list(transformed(value.items(), [&](const Value& item) { return from_value(item, range); }),
                 range);
}

Data EvaluatedBody::as_list(const std::vector<Data>& items, Range range) {
  Data list{.kind = Data::Kind::list, .range = range, .items = arena_.keep_all(items)};
  for (const auto& item : items) list.secrecy = std::max(list.secrecy, item.secrecy);
  return list;
}

Data EvaluatedBody::as_object(const std::vector<Member>& members, Range range, Secrecy of_keys) {
  Data object{.kind = Data::Kind::object,
              .secrecy = of_keys,
              .range = range,
              .first_member = arena_.keep_all(members).data(),
              .member_count = members.size()};
  for (const auto& member : members) object.secrecy = std::max(object.secrecy, member.value.secrecy);
  return object;
}

}  // namespace consul_sync::hcl
