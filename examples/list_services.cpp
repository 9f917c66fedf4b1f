// Lists the groups of Nomad jobs, with their services and dynamic ports. It links only consul-sync-jobspec.

#include <iostream>
#include <span>

#include <consul_sync/jobspec.h>

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: list-services JOB_FILE...\n";
    return 2;
  }
  for (const char* file : std::span{argv + 1, argv + argc}) {
    const auto job = consul_sync::jobspec::Job::load(file);
    if (!job) {
      std::cerr << job.error().message << '\n';
      return 1;
    }
    for (const auto& group : job->groups()) {
      std::cout << job->id() << '/' << group.name << " (count " << group.count << ")\n";
      for (const auto& service : group.services) std::cout << "  service " << service << '\n';
      for (const auto& label : group.dynamic_ports) std::cout << "  dynamic port " << label << '\n';
    }
  }
}
