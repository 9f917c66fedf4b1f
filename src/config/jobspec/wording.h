#pragma once

#include <string>
#include <string_view>

namespace consul_sync::jobspec {

/// A value that the caller gives to the readers, and that a message may have to name.
enum class Setting { variable, variable_file, node_fact, address, port, alloc_address, alloc_index, group };

/// Something that the caller can do about a problem. The comments say what the subject of the advice is.
enum class Hint {
  give_port,  ///< The port's label.
  give_address,
  give_alloc_address,
  give_variable,     ///< The variable's name.
  declare_variable,  ///< The variable's name.
  describe_node,
  describe_node_or_ignore_constraints,
  describe_host_network,  ///< The network's name.
  give_fact,              ///< The fact's name.
  run_the_task,
  use_catalog,
  use_agent,
};

/// The parts of a message that depend on who is calling. This class speaks of the library's own types.
/// A program overrides it to speak of its flags, which the library does not know.
class Wording {
 public:
  virtual ~Wording() = default;

  [[nodiscard]] virtual std::string name(Setting setting) const;
  [[nodiscard]] virtual std::string advice(Hint hint, std::string_view subject) const;
};

const Wording& library_wording();

}  // namespace consul_sync::jobspec
