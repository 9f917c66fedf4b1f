#include "config/jobspec/task.h"

#include "config/jobspec/stop.h"

namespace consul_sync::jobspec {

Task render_task_launch(const Site& site) {
  const auto& spec = *site.task;
  auto& context = site.runtime.context();
  hcl::Diagnostics discarded;
  PlacementContext quiet{
      .node = context.node, .diagnostics = discarded, .bytes_left = context.bytes_left, .hints_left = 0};
  const auto runtime = site.runtime.with_context(quiet);

  Task task{.name = spec.name.value, .keeps_running = spec.lifecycle != Lifecycle::short_lived};
  for (const auto& word : spec.command) task.command.push_back(runtime.expand_quietly(word));
  for (const auto& [name, setting] : spec.env.values) {
    if (setting) task.environment[name] = runtime.expand_quietly(Text{"${" + name + "}", setting->range});
  }
  runtime.export_to(task.environment);
  if (quiet.bytes_left == 0) {
    context.error(spec.name.range,
                  "the ${...} references in this task's command and env expand to too much text");
  }
  context.bytes_left = quiet.bytes_left;

  const auto stop = stop_settings(site.group, spec, context.node);
  task.shutdown_delay = stop.shutdown_delay.value_or(task.shutdown_delay);
  task.kill_signal = stop.kill_signal.value_or(task.kill_signal);
  task.kill_timeout = stop.kill_timeout.value_or(task.kill_timeout);
  return task;
}

}  // namespace consul_sync::jobspec
