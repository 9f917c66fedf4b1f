#include "cli/command.h"
#include "cli/declared.h"
#include "cli/json_output.h"
#include "cli/owner_flags.h"

namespace consul_sync::cli {
namespace {

class RenderCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {.name = "render",
            .operands = "INPUT...",
            .summary = "Print the registrations as JSON. Needs no agent.",
            .description = R"(Prints {"services": [BODY, ...]}, each BODY as apply would send it to )"
                           "/v1/agent/service/register. With --catalog, each BODY has the form of "
                           "/v1/catalog/register. Needs no agent, and prints no token.",
            .examples = {{"What would this job register?",
                          "consul-sync render web.nomad.hcl --port http=8080 -var domain=example.org"}}};
  }

  void declare(Flags& flags) override {
    inputs_.declare(flags);
    inputs_.declare_allow_empty(flags);
    inputs_.declare_sources_and_target(flags);
    owner_.declare(flags);
    flags.heading("Output");
    flags.toggle("json", json_, "Changes nothing: the result is always JSON.");
  }

  Result<ExitStatus> run(Console& console) override {
    const auto declared = read_declared(MustLoad::every_input, inputs_, owner_.given(), nullptr, console);
    if (!declared) return fail(declared.error());
    for (const auto& error : declared->errors) console.error(error.message);
    note_filtered(*declared, console);
    return registrations_json(declared->desired).map([&](const std::string& text) {
      console.print(text);
      return declared->errors.empty() ? ExitStatus::done : ExitStatus::bad_usage;
    });
  }

 private:
  InputFlags inputs_;
  OwnerFlags owner_;
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> render_command() { return std::make_unique<RenderCommand>(); }

}  // namespace consul_sync::cli
