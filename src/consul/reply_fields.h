#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include <simdjson.h>

#include "base/duration.h"
#include "consul/replies.h"
#include "model/field_table.h"
#include "model/mesh.h"
#include "model/words.h"

// What the readers of Consul's replies share. They use simdjson and not nlohmann/json, because reading the
// lists is most of the work of a pass.

namespace consul_sync::consul {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::object;

/// A JSON object whose fields may be null or absent, as Go leaves the empty ones. A wrong type throws.
class Fields {
 public:
  Fields() = default;
  explicit Fields(element value) {
    if (!value.is_null()) object_ = value.get_object().value();
  }

  [[nodiscard]] bool has(std::string_view key) const { return find(key).has_value(); }

  [[nodiscard]] std::string required(std::string_view key) const {
    if (!has(key)) throw simdjson::simdjson_error{simdjson::NO_SUCH_FIELD};
    return text(key);
  }
  [[nodiscard]] std::string text(std::string_view key) const {
    return std::string{get<std::string_view>(key)};
  }

  [[nodiscard]] Duration duration(std::string_view key) const {
    const auto given = get<std::string_view>(key);
    return given.empty() ? Duration{} : parse_duration(given).value_or(Duration{});
  }

  [[nodiscard]] std::uint64_t index() const { return get<std::uint64_t>("ModifyIndex"); }

  template <class Enum>
  [[nodiscard]] Enum word(std::string_view key, Enum unknown) const {
    return from_word<Enum>(get<std::string_view>(key)).value_or(unknown);
  }

  [[nodiscard]] Fields nested(std::string_view key) const {
    const auto value = find(key);
    return value ? Fields{*value} : Fields{};
  }

  [[nodiscard]] std::optional<element> find(std::string_view key) const {
    element value;
    if (!object_ || object_->at_key(key).get(value) != simdjson::SUCCESS || value.is_null()) return {};
    return value;
  }

 private:
  template <class T>
  [[nodiscard]] T get(std::string_view key) const {
    const auto value = find(key);
    return value ? value->get<T>().value() : T{};
  }

  std::optional<object> object_;
};

/// Each `read` function fills in one type of the field table.
struct ValueReader {
  static void read(element json, std::string& text) { text = json.get_string().value(); }
  static void read(element json, ServiceId& id) { id = std::string{json.get_string().value()}; }
  static void read(element json, int& number) { number = static_cast<int>(json.get_int64().value()); }
  static void read(element json, bool& flag) { flag = json.get_bool().value(); }
  // Nothing compares a proxy's opaque configuration, so it is not worth copying.
  static void read(element /*json*/, OpaqueJson& /*opaque*/) {}

  template <field_table::Enumeration Enum>
  static void read(element json, Enum& value) {
    value = from_word<Enum>(json.get_string().value()).value_or(Enum{});
  }

  template <field_table::Record Record>
  static void read(element json, Record& record) {
    read_fields(Fields{json}, record);
  }

  template <class Record>
  static void read(element json, Boxed<Record>& boxed) {
    Record record;
    read(json, record);
    if (record != Record{}) boxed = std::move(record);
  }

  template <class Item>
  static void read(element json, std::vector<Item>& items) {
    const array listed = json.get_array().value();
    items.reserve(listed.size());
    for (const auto item : listed) read(item, items.emplace_back());
  }

  template <class Item>
  static void read(element json, std::map<std::string, Item>& entries) {
    const object listed = json.get_object().value();
    for (const auto entry : listed) read(entry.value, entries[std::string{entry.key}]);
  }

  template <class Record>
  static void read_fields(const Fields& json, Record& record) {
    field_table::for_each_row<Record>([&](const auto& row) {
      const auto value = (row.key.within.empty() ? json : json.nested(row.key.within)).find(row.key.name);
      if (value) read(*value, record.*row.member);
    });
  }
};

inline Service read_service(const Fields& json) {
  Service service{.name = json.required("Service"), .id = json.required("ID")};
  ValueReader::read_fields(json, service);
  make_registrable(service);
  return service;
}

inline CheckState read_check(const Fields& json) {
  return {.id = json.required("CheckID"),
          .service = json.text("ServiceID"),
          .name = json.text("Name"),
          .type = json.text("Type"),
          .health = json.word("Status", Health::critical),
          .notes = json.text("Notes"),
          .output = json.text("Output"),
          .node = json.text("Node"),
          .interval = json.duration("Interval"),
          .timeout = json.duration("Timeout")};
}

inline tl::unexpected<Error> not_consuls_json() {
  return fail(Error::Kind::garbled, "the reply is not the JSON that a Consul agent sends");
}

template <class T>
Result<T> as_result(T);
template <class T>
Result<T> as_result(Result<T>);

/// `read` returns a value or a `Result`. A parser that is used again keeps its buffers.
template <class Read, class Parser = simdjson::dom::parser>
auto parse_with(const std::string& body, Read read, Parser&& parser = Parser{})
    -> decltype(as_result(read(element{}))) {
  try {
    return read(parser.parse(body).value());
  } catch (const simdjson::simdjson_error&) {
    return not_consuls_json();
  }
}

}  // namespace consul_sync::consul
