#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "config/fields/value_reader.h"
#include "model/words.h"

namespace consul_sync::fields {

using Names = std::vector<std::string_view>;

/// The keys that one kind of block may have.
struct Layout {
  /// What to do about a key that the layout does not list.
  enum class Others {
    refuse,
    refuse_typos,  ///< Refuse only a likely misspelling, so that a key from a newer release does no harm.
    skip,
  };

  Names values{};
  Names maps{};  ///< Each may be written as a block or as an attribute.
  Names blocks{};
  Names labelled_blocks{};
  Names ignored{};  ///< Accepted, and never evaluated.
  /// The keys that may carry a credential. Any other is published, and refuses a sensitive value.
  Names secret{};
  Others others{Others::refuse};
  Names misplaced{};  ///< Keys of other blocks. These are refused, whatever `others` says.
  /// Keys that older releases had, each with a hint that says what replaced it.
  std::vector<std::pair<std::string_view, std::string_view>> retired{};
  /// Where JSON or HCL1 spells a key differently, the key and that spelling: `{"port", "PortLabel"}`.
  std::vector<std::pair<std::string_view, std::string_view>> spellings{};
  std::string_view label_key{"Name"};  ///< The key in Nomad's API for what HCL writes as the block's label.

  // These two are computed from the members above. Do not set them.
  Names read{derive_read()};  ///< All keys but the ignored ones.
  hcl::Schema schema{derive_schema()};

 private:
  [[nodiscard]] Names derive_read() const;
  [[nodiscard]] hcl::Schema derive_schema() const;
};

struct Pair {
  Text key;
  Text value;
};

struct ListEntry {
  Text key;
  std::vector<Text> values;
};

/// Reads the keys of one block or object, in any syntax. A value is evaluated only when it is asked for.
/// A value that is absent or null reads as empty. A wrong value is reported, and then reads as empty too.
class Fields {
 public:
  Fields(ValueReader& reader, const hcl::Body& body, hcl::Range where, const Layout& layout);
  Fields(ValueReader& reader, const hcl::Data& object, hcl::Range where, const Layout& layout);

  /// Opens the same JSON or HCL1 object again with another layout.
  [[nodiscard]] Fields with_layout(const Layout& layout) const {
    return {*reader_, *object_, range_, layout};
  }

  [[nodiscard]] ValueReader& reader() const { return *reader_; }
  [[nodiscard]] const Text& label() const { return label_; }
  [[nodiscard]] hcl::Range range() const { return range_; }
  [[nodiscard]] bool has(std::string_view name) const { return last(name) != nullptr; }
  /// Where the key is written, or where the block is if it lacks the key.
  [[nodiscard]] hcl::Range range_of(std::string_view name) const;
  /// How many errors have been found since this block was opened. Inside `for_each_block`, and for the result
  /// of `block`, those are the errors of this block and of the blocks in it.
  [[nodiscard]] std::size_t error_count() const {
    return reader_->diagnostics().errors_added() - earlier_errors_;
  }

  [[nodiscard]] Text text(std::string_view name) const;
  /// Like `text`, for a word that decides how other keys are read. Returns nothing if the value is wrong or
  /// depends on a variable with no value.
  [[nodiscard]] std::optional<Text> keyword(std::string_view name) const;
  [[nodiscard]] std::optional<int> integer(std::string_view name) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;
  [[nodiscard]] std::optional<Duration> duration(std::string_view name) const;
  [[nodiscard]] std::vector<Text> texts(std::string_view name) const;
  [[nodiscard]] std::vector<Pair> pairs(std::string_view name) const;
  [[nodiscard]] std::vector<ListEntry> lists(std::string_view name) const;
  /// Reads a map with values of any type, as an HCL object.
  [[nodiscard]] hcl::Value object(std::string_view name) const;

  /// Reads a value that must be one of the words in `meanings`, and returns that word's meaning.
  template <class T>
  [[nodiscard]] std::optional<T> one_of(
      std::string_view name, std::initializer_list<std::pair<std::string_view, T>> meanings) const {
    if (!has(name)) return std::nullopt;
    Names words;
    for (const auto& meaning : meanings) words.push_back(meaning.first);
    const auto index = index_among(name, words);
    return index ? std::optional{std::data(meanings)[*index].second} : std::nullopt;
  }
  /// Reads one of the model's enumerators, which the file names by Consul's word for it.
  template <class Enum>
  [[nodiscard]] std::optional<Enum> word(std::string_view name, std::initializer_list<Enum> allowed) const {
    if (!has(name)) return std::nullopt;
    Names words;
    for (const auto each : allowed) words.push_back(to_word(each));
    const auto index = index_among(name, words);
    return index ? std::optional{std::data(allowed)[*index]} : std::nullopt;
  }

  /// These two report nothing: they leave any fault in the tree. `map_tree` always returns an object.
  [[nodiscard]] Tree value_tree(std::string_view name) const;
  [[nodiscard]] Tree map_tree(std::string_view name) const;
  /// Returns a value unevaluated, for one that is not data, such as a type. HCL2 only.
  [[nodiscard]] const hcl::Expression* expression(std::string_view name) const;
  /// Returns the attributes of blocks such as `locals`, whose keys the user chooses. HCL2 only.
  [[nodiscard]] std::vector<hcl::Attribute> attributes_in(std::string_view name) const;

  [[nodiscard]] std::vector<Fields> blocks(std::string_view name, const Layout& layout) const;
  /// Opens each block only when its turn comes, and stops once the file has too many errors.
  void for_each_block(std::string_view name, const Layout& layout,
                      const std::function<void(Fields&)>& read) const;
  /// Returns the only block of that name. A second one is an error.
  [[nodiscard]] std::optional<Fields> block(std::string_view name, const Layout& layout) const;

  void error(hcl::Range where, std::string message, std::string hint = {}) const;
  void warn(hcl::Range where, std::string message, std::string hint = {}) const;

 private:
  struct Slot {
    std::string_view name;
    hcl::Range range;
    std::variant<hcl::Expression, hcl::Body, const hcl::Data*> syntax;
    Boxed<Text> label{};
  };

  void add_member(const hcl::Member& member, const Layout& layout);
  [[nodiscard]] bool admits_secrecy(std::string_view name, const hcl::Member& member,
                                    const Layout& layout) const;
  void add_objects(std::string_view name, hcl::Range where, const hcl::Data& data, const Boxed<Text>& named);
  void add_labelled(std::string_view name, hcl::Range where, const hcl::Data& data);
  void report_other(std::string_view name, hcl::Range where, const Layout& layout) const;
  [[nodiscard]] const Slot* last(std::string_view name) const;
  [[nodiscard]] Tree tree_of(const Slot& slot, ValueReader::Expect expect) const;
  [[nodiscard]] std::vector<Tree> entries(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> index_among(std::string_view name, const Names& words) const;
  template <class T>
  [[nodiscard]] std::optional<T> converted(std::string_view name,
                                           hcl::Outcome<T> (ValueReader::*convert)(const Tree&) const,
                                           ValueReader::Expect expect = ValueReader::Expect::anything) const;

  ValueReader* reader_;
  std::size_t earlier_errors_{reader_->diagnostics().errors_added()};
  const hcl::Data* object_{};  ///< Null for HCL2.
  hcl::Range range_;
  Text label_;
  std::vector<Slot> slots_;
};

/// Returns the strings without their positions.
std::vector<std::string> values_of(std::vector<Text> texts);

}  // namespace consul_sync::fields
