// The constructors of `Fields`, which match the keys of a block against its layout.

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/fields/fields.h"

namespace consul_sync::fields {
namespace {

using DataKind = hcl::Data::Kind;

bool is_among(std::string_view name, const Names& names) {
  return std::ranges::find(names, name) != names.end();
}

/// Whether a key in a file is a spelling of a layout's name. Case is ignored. The name's underscores are
/// optional, except in Nomad's API, whose keys have none.
bool spells(std::string_view key, std::string_view name, Dialect dialect) {
  for (const char wanted : name) {
    const bool same =
        !key.empty() && std::tolower(static_cast<unsigned char>(key.front())) == std::tolower(wanted);
    if (wanted == '_' && (!same || dialect == Dialect::nomad_api)) continue;
    if (!same) return false;
    key.remove_prefix(1);
  }
  return key.empty();
}

/// Returns the name in the layout that a key stands for, or "".
std::string_view name_for(std::string_view key, const Layout& layout, Dialect dialect) {
  for (const auto& [name, spelling] : layout.spellings) {
    if (key == spelling || spells(key, spelling, dialect)) return name;
  }
  const auto has_other_spelling = [&](std::string_view name) {
    return std::ranges::any_of(layout.spellings, [&](const auto& entry) { return entry.first == name; });
  };
  for (const auto* names : {&layout.read, &layout.ignored}) {
    for (const auto name : *names) {
      if (spells(key, name, dialect) && !has_other_spelling(name)) return name;
    }
  }
  return {};
}

}  // namespace

Names Layout::derive_read() const {
  Names all;
  for (const auto* names : {&values, &maps, &blocks, &labelled_blocks})
    all.insert(all.end(), names->begin(), names->end());
  return all;
}

hcl::Schema Layout::derive_schema() const {
  hcl::Schema derived{.attributes = values, .ignored = ignored};
  derived.attributes.insert(derived.attributes.end(), maps.begin(), maps.end());
  for (const auto name : maps) derived.blocks.push_back({name, 0});
  for (const auto name : blocks) derived.blocks.push_back({name, 0});
  for (const auto name : labelled_blocks) derived.blocks.push_back({name, 1});
  if (others != Others::refuse) derived.others = hcl::Schema::Others::skip;
  return derived;
}

Fields::Fields(ValueReader& reader, const hcl::Body& body, hcl::Range where, const Layout& layout)
    : reader_(&reader), range_(where), label_{{}, where} {
  auto content = body.content(layout.schema, reader.diagnostics());
  slots_.reserve(content.attributes.size() + content.blocks.size());
  for (auto& attribute : content.attributes) {
    slots_.push_back({attribute.name, attribute.name_range, std::move(attribute.expression)});
  }
  for (auto& inner : content.blocks) {
    slots_.push_back({inner.type, inner.range, std::move(inner.body)});
    if (!inner.labels.empty())
      slots_.back().label = Text{inner.labels.front().text, inner.labels.front().range};
  }
  for (const auto& other : content.others) report_other(other.text, other.range, layout);
}

Fields::Fields(ValueReader& reader, const hcl::Data& object, hcl::Range where, const Layout& layout)
    : reader_(&reader), object_(&object), range_(where), label_{{}, where} {
  slots_.reserve(object.member_count);
  for (const auto& member : object.members()) {
    if (reader.dialect() == Dialect::nomad_api && member.value.kind == DataKind::string &&
        spells(member.key, layout.label_key, reader.dialect())) {
      label_ = {std::string{member.value.text}, member.value.range};
    }
    add_member(member, layout);
  }
}

void Fields::add_member(const hcl::Member& member, const Layout& layout) {
  const auto name = name_for(member.key, layout, reader_->dialect());
  if (name.empty()) {
    if (reader_->dialect() != Dialect::nomad_api) report_other(member.key, member.key_range, layout);
    return;
  }
  if (member.value.kind == DataKind::null && member.value.fault == nullptr) return;
  if (is_among(name, layout.ignored) || !admits_secrecy(name, member, layout)) return;
  if (is_among(name, layout.labelled_blocks)) {
    add_labelled(name, member.key_range, member.value);
  } else if (!is_among(name, layout.values)) {
    add_objects(name, member.key_range, member.value, {});
  } else {
    if (has(name))
      warn(member.key_range, fmt::format("{} is given twice; this one counts", in_quotes(member.key)));
    slots_.push_back({name, member.key_range, &member.value});
  }
}

/// Hides a secret value where the layout has a place for one, and refuses a sensitive value anywhere else.
bool Fields::admits_secrecy(std::string_view name, const hcl::Member& member, const Layout& layout) const {
  // A block's own layout decides about its keys.
  if (member.value.secrecy == hcl::Secrecy::none || is_among(name, layout.blocks)) return true;
  if (is_among(name, layout.secret)) {
    reader_->hide(member.value);
  } else if (member.value.secrecy == hcl::Secrecy::sensitive) {
    error(member.key_range,
          fmt::format("{} cannot come from a sensitive variable, because others can read it in Consul", name),
          "a sensitive value may go in a token, and in the http, header, body or args of a check or role");
    return false;
  }
  return true;
}

/// Accepts one object or a list of objects. Files use both forms, however many blocks there are.
void Fields::add_objects(std::string_view name, hcl::Range where, const hcl::Data& data,
                         const Boxed<Text>& named) {
  if (data.kind == DataKind::object) {
    slots_.push_back({name, where, &data, named});
  } else if (data.kind == DataKind::list) {
    for (const auto& item : data.items) add_objects(name, item.range, item, named);
  } else if (data.fault != nullptr) {
    reader_->diagnostics().add(*data.fault);
  } else {
    error(data.range, fmt::format("expected a block or an object, found {}", hcl::describe(data.kind)));
  }
}

/// Accepts an object whose keys are the labels. Nomad's API also has lists of objects that hold their label.
void Fields::add_labelled(std::string_view name, hcl::Range where, const hcl::Data& data) {
  if (data.kind == DataKind::object) {
    for (const auto& [key, key_range, value] : data.members()) {
      add_objects(name, key_range, value, Text{std::string{key}, key_range});
    }
  } else if (data.kind == DataKind::list && reader_->dialect() != Dialect::nomad_api) {
    for (const auto& item : data.items) add_labelled(name, item.range, item);
  } else {
    add_objects(name, where, data, {});
  }
}

void Fields::report_other(std::string_view name, hcl::Range where, const Layout& layout) const {
  if (reader_->diagnostics().has_too_many_errors()) return;
  if (is_among(name, layout.misplaced)) {
    return error(where, fmt::format("{} does not belong in this block", in_quotes(name)),
                 "check the braces around it");
  }
  if (layout.others == Layout::Others::skip) return;
  auto hint = hcl::did_you_mean(name, layout.read);
  if (hint.empty() && layout.others == Layout::Others::refuse_typos) return;
  for (const auto& [key, replacement] : layout.retired) {
    if (spells(name, key, reader_->dialect())) hint = replacement;
  }
  auto message = fmt::format("unknown key {}", hcl::cite(name));
  if (reader_->dialect() == Dialect::nomad_config) {
    warn(where, std::move(message), std::move(hint));
  } else {
    error(where, std::move(message), std::move(hint));
  }
}

}  // namespace consul_sync::fields
