#include "config/hcl/body_members.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "config/hcl/failure.h"

namespace consul_sync::hcl {
namespace {

std::vector<BodyMember> native_members(const syntax::Body& body) {
  std::vector<BodyMember> members;
  members.reserve(body.attributes.size() + body.blocks.size());
  for (const auto& attribute : body.attributes)
    members.push_back({attribute.name, attribute.name_range, &attribute.value});
  for (const auto& block : body.blocks)
    members.push_back({.name = block.type, .range = block.range, .block = &block});
  const auto place = [](const BodyMember& member) { return member.range.begin; };
  if (!std::ranges::is_sorted(members, {}, place)) std::ranges::sort(members, {}, place);
  return members;
}

std::vector<BodyMember> json_members(const syntax::Node& object) {
  std::vector<BodyMember> members;
  for (const auto& [key, value] : object.as<syntax::Object>()->pairs) {
    members.push_back(
        {.name = *syntax::json_string(key), .range = key.range, .value = &value, .is_json = true});
  }
  return members;
}

// In JSON, each label is one level of nested objects. At any level, a list of objects declares several
// blocks.
void add_json_blocks(const syntax::Node& node, std::size_t labels, Block& head, std::vector<Block>& blocks,
                     Budget& budget) {
  if (node.as<syntax::Null>() != nullptr) return;
  const auto* list = node.as<syntax::Tuple>();
  for (const auto& item : list != nullptr ? list->items : std::span{&node, 1}) {
    budget.spend(1);
    if (item.as<syntax::Object>() == nullptr) {
      raise(item.range, fmt::format("expected an object for the {} block", cite(head.type)),
            labels > 0 ? "such a block has a label, which in JSON is a key: {\"label\": {...}}" : "");
    }
    if (head.labels.size() == labels) {
      blocks.push_back(
          charge_block({head.type, head.range, head.labels, Body{&item, head.body.scope()}}, budget));
      continue;
    }
    for (const auto& label : json_members(item)) {
      budget.spend(2);
      budget.scan(label.name.size());
      if (label.is_comment()) continue;
      head.labels.push_back({std::string{label.name}, label.range});
      add_json_blocks(*label.value, labels, head, blocks, budget);
      head.labels.pop_back();
    }
  }
}

}  // namespace

std::vector<BodyMember> members_of(Body::Syntax body) {
  if (const auto* native = std::get_if<const syntax::Body*>(&body)) return native_members(**native);
  return json_members(*std::get<const syntax::Node*>(body));
}

Block charge_block(Block block, Budget& budget) {
  constexpr std::size_t steps_per_block = 30;
  constexpr std::size_t bytes_per_block = 512;
  budget.spend(steps_per_block);
  budget.allocate(bytes_per_block);
  for (const auto& label : block.labels) budget.allocate(label.text.size());
  return block;
}

void add_blocks(const BodyMember& member, std::size_t labels, const Scope& scope, std::vector<Block>& blocks,
                Budget& budget) {
  if (member.is_json) {
    Block head{member.name, member.range, {}, Body{member.value, scope}};
    add_json_blocks(*member.value, labels, head, blocks, budget);
    return;
  }
  const auto written = member.block->labels;
  if (written.size() != labels) {
    std::string example;
    for (std::size_t i = 0; i < labels; ++i) example += "\"name\" ";
    raise(written.size() > labels ? written[labels].range : member.range,
          fmt::format("a {} block takes {} label{}", cite(member.name),
                      labels == 0 ? "no" : std::to_string(labels), labels == 1 ? "" : "s"),
          fmt::format("write {} {}{{ ... }}", member.name, example));
  }
  Block block{member.name, member.range, {}, Body{&member.block->body, scope}};
  for (const auto& label : written) block.labels.push_back({std::string{label.text}, label.range});
  blocks.push_back(charge_block(std::move(block), budget));
}

}  // namespace consul_sync::hcl
