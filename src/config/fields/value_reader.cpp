#include "config/fields/value_reader.h"

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/duration.h"
#include "base/redaction.h"
#include "base/scanning.h"
#include "base/text.h"
#include "config/hcl/convert.h"
#include "config/hcl/unicode.h"

namespace consul_sync::fields {
namespace {

using TreeKind = Tree::Kind;

/// The memory that a copied value uses besides its text.
constexpr std::size_t bytes_per_value = 64;

Tree faulty(hcl::Range range, hcl::Diagnostic fault) {
  Tree tree{.range = range};
  tree.fault = std::move(fault);
  return tree;
}

void add_member(Tree& object, Text key, Tree member) {
  member.key = std::move(key);
  object.children.push_back(std::move(member));
}

Tree copy_of(const hcl::Value& value, hcl::Range range) {
  if (value.is_null()) return {.range = range};
  if (value.kind() == hcl::Kind::string) return {TreeKind::string, range, value.as_string()};
  if (value.kind() == hcl::Kind::number) return {TreeKind::number, range, value.as_number().to_string()};
  if (value.kind() == hcl::Kind::boolean)
    return {TreeKind::boolean, range, value.as_bool() ? "true" : "false"};
  Tree tree{hcl::is_mapping(value.kind()) ? TreeKind::object : TreeKind::list, range};
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    add_member(tree, {value.keys().empty() ? "" : value.keys()[i], range}, copy_of(value.items()[i], range));
  }
  return tree;
}

/// Returns nothing if the text is not a number, or if the number is out of range.
std::optional<hcl::Value> number_in(const std::string& text) {
  auto number = hcl::convert(hcl::Value::string(text), hcl::Type::number());
  return number ? std::optional{std::move(*number)} : std::nullopt;
}

std::optional<std::int64_t> whole_number(const std::string& text) {
  const auto number = number_in(text);
  return number ? number->as_number().to_integer() : std::nullopt;
}

}  // namespace

bool ValueReader::charge(hcl::Value::Extent extent) {
  const auto cost = extent.values * bytes_per_value + extent.text_bytes;
  const bool affordable = cost <= bytes_left_;
  bytes_left_ = affordable ? bytes_left_ - cost : 0;
  return affordable;
}

Tree ValueReader::tree_of(const hcl::Value& value, hcl::Range range) {
  if (charge(value.extent())) return copy_of(value, range);
  return faulty(range,
                hcl::error(range, fmt::format("the job's values add up to more than the limit of {} MiB",
                                              hcl::limits::evaluation_bytes >> 20)));
}

Tree ValueReader::list_of(const hcl::Expression& expression) {
  Tree list{TreeKind::list, expression.range()};
  while (const auto item = expression.written_item(list.children.size())) {
    const auto& added = list.children.emplace_back(tree_of(*item, Expect::anything));
    if (added.fault && !is_unset(added)) break;
  }
  if (!list.children.empty()) return list;

  const auto computed = expression.items();
  if (!computed) return faulty(list.range, computed.error());
  for (const auto& item : *computed) {
    if (list.children.emplace_back(tree_of(item.value, item.range)).fault) break;
  }
  return list;
}

Tree ValueReader::tree_of(const hcl::Expression& expression, Expect expect) {
  if (expect == Expect::list) return list_of(expression);
  // Most values are plain strings, which need no evaluator.
  if (const auto text = expression.as_literal();
      text && charge({.text_bytes = text->size()}) && hcl::unicode::is_certainly_nfc(*text)) {
    return {TreeKind::string, expression.range(), std::string{*text}};
  }
  if (expect == Expect::map) {
    if (const auto entries = expression.entries()) {
      Tree object{TreeKind::object, expression.range()};
      for (const auto& entry : *entries) {
        auto member = tree_of(entry.value, entry.range);
        if (member.fault) return member;
        add_member(object, {entry.key, entry.key_range}, std::move(member));
      }
      return object;
    }
  }
  const auto value = expression.evaluate();
  return value ? tree_of(*value, expression.range()) : faulty(expression.range(), value.error());
}

Tree ValueReader::tree_of(const hcl::Body& body, hcl::Range range) {
  std::vector<hcl::Name> names;
  hcl::Diagnostics faults;
  hcl::Content content{body.attributes(faults), {}, {}};
  if (faults.has_errors()) {  // The body has nested blocks, which a proxy's configuration may have.
    names = body.names();
    hcl::Schema schema;
    for (const auto& name : names) {
      schema.attributes.emplace_back(name.text);
      schema.blocks.push_back({name.text});
    }
    hcl::Diagnostics nested_faults;
    content = body.content(schema, nested_faults);
    if (nested_faults.has_errors()) return faulty(range, nested_faults.all().front());
  }
  Tree object{TreeKind::object, range};
  for (const auto& [name, name_range, expression] : content.attributes) {
    add_member(object, {std::string{name}, name_range}, tree_of(expression, Expect::anything));
  }
  // As in Nomad, the blocks of one type make a list.
  std::map<std::string_view, Tree> lists;
  for (const auto& block : content.blocks) {
    auto& list = lists.try_emplace(block.type, Tree{TreeKind::list, block.range}).first->second;
    list.children.push_back(tree_of(block.body, block.range));
  }
  for (auto& [type, list] : lists) {
    Text key{std::string{type}, list.range};
    add_member(object, std::move(key), std::move(list));
  }
  return object;
}

Tree ValueReader::tree_of(const hcl::Data& data) {
  if (data.fault != nullptr) return faulty(data.range, *data.fault);
  Tree tree{data.kind, data.range, std::string{data.text}};
  for (const auto& item : data.items) tree.children.push_back(tree_of(item));
  for (const auto& member : data.members()) {
    add_member(tree, {std::string{member.key}, member.key_range}, tree_of(member.value));
  }
  return tree;
}

void ValueReader::note_file_text(std::string_view text) { file_texts_.emplace(trimmed(text)); }

void ValueReader::hide(const hcl::Data& data) const {
  if (data.secrecy == hcl::Secrecy::none) return;
  add_secret(trimmed(data.text));
  for (const auto& text : file_texts_) {
    if (data.text.find(text) != data.text.npos) add_secret(text);
  }
  for (const auto& item : data.items) hide(item);
  for (const auto& member : data.members()) hide(member.value);
}

hcl::Diagnostic ValueReader::mismatch(const Tree& tree, std::string_view wanted) {
  if (tree.fault) return *tree.fault;
  return hcl::error(tree.range, fmt::format("expected {}, found {}", wanted, hcl::describe(tree.kind)));
}

hcl::Outcome<Text> ValueReader::to_text(const Tree& tree) const {
  if (is_unset(tree)) {
    // Only a job's rules allow for references, so a definition's service counts as not read in full.
    if (dialect_ == Dialect::consul_evaluated) diagnostics_->add(*tree.fault);
    return Text{fmt::format("${{{}{}}}", unset_reference_prefix, ++unset_strings_), tree.range};
  }
  const bool convertible = tree.kind == TreeKind::number || tree.kind == TreeKind::boolean;
  if (tree.kind == TreeKind::string || (convertible && converts())) return Text{tree.text, tree.range};
  auto fault = mismatch(tree, "a string");
  if (convertible) fault.hint = "put it in double quotes";
  return tl::unexpected{std::move(fault)};
}

hcl::Outcome<int> ValueReader::to_integer(const Tree& tree) const {
  const auto number = whole_number(tree.text);
  if (tree.kind != TreeKind::number && !(number && converts())) {
    auto fault = mismatch(tree, "a number");
    if (number) fault.hint = "write it without quotes";
    return tl::unexpected{std::move(fault)};
  }
  if (number && std::in_range<int>(*number)) return static_cast<int>(*number);
  return tl::unexpected{hcl::error(tree.range, "expected a whole number that fits in 32 bits")};
}

hcl::Outcome<bool> ValueReader::to_flag(const Tree& tree) const {
  if (tree.kind == TreeKind::boolean || (tree.kind == TreeKind::string && converts())) {
    if (tree.text == "true" || tree.text == "1") return true;
    if (tree.text == "false" || tree.text == "0") return false;
  }
  return tl::unexpected{mismatch(tree, "true or false")};
}

hcl::Outcome<Duration> ValueReader::to_duration(const Tree& tree) const {
  if (tree.kind == TreeKind::number && dialect_ != Dialect::consul && dialect_ != Dialect::consul_evaluated) {
    if (const auto nanoseconds = whole_number(tree.text)) return Duration{*nanoseconds};
  }
  if (tree.kind != TreeKind::string) return tl::unexpected{mismatch(tree, R"(a duration such as "10s")")};
  if (const auto duration = parse_duration(tree.text)) return *duration;
  return tl::unexpected{hcl::error(tree.range, fmt::format("{} is not a duration", in_quotes(tree.text)),
                                   R"(write numbers with the units ms, s, m or h, as in "1m30s")")};
}

hcl::Outcome<std::vector<Text>> ValueReader::to_texts(const Tree& tree) const {
  if (is_unset(tree) && dialect_ != Dialect::consul_evaluated) return {};
  if (tree.kind != TreeKind::list) return tl::unexpected{mismatch(tree, "a list of strings")};
  std::vector<Text> texts;
  texts.reserve(tree.children.size());
  for (const auto& item : tree.children) {
    auto text = to_text(item);
    if (!text) return tl::unexpected{std::move(text.error())};
    texts.push_back(std::move(*text));
  }
  return texts;
}

hcl::Outcome<hcl::Value> ValueReader::to_value(const Tree& tree) {
  if (tree.fault) return tl::unexpected{*tree.fault};
  if (tree.kind == TreeKind::null) return hcl::Value{};
  if (tree.kind == TreeKind::boolean) return hcl::Value::boolean(tree.text == "true");
  if (tree.kind == TreeKind::string) return hcl::Value::string(tree.text);
  if (tree.kind == TreeKind::number) {
    if (auto number = number_in(tree.text)) return std::move(*number);
    return tl::unexpected{hcl::error(tree.range, "this number is out of range")};
  }
  hcl::Value::Items items;
  hcl::Value::Entries entries;
  for (const auto& child : tree.children) {
    auto value = to_value(child);
    if (!value) return value;
    if (tree.kind == TreeKind::list) {
      items.push_back(std::move(*value));
    } else {
      entries.emplace_back(child.key.value, std::move(*value));
    }
  }
  return tree.kind == TreeKind::list ? hcl::Value::tuple(std::move(items))
                                     : hcl::Value::object(std::move(entries));
}

}  // namespace consul_sync::fields
