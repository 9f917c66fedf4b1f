#include "base/free_ports.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include "base/text.h"

namespace consul_sync {

Result<int> FreePorts::pick(const std::string& group, const std::string& label) {
  if (const auto found = held_.find({group, label}); found != held_.end()) return found->second.number;
  Descriptor bound{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address{.sin_family = AF_INET};
  socklen_t size = sizeof address;
  auto* any = reinterpret_cast<sockaddr*>(&address);
  if (bind(bound.get(), any, size) != 0 || getsockname(bound.get(), any, &size) != 0)
    return system_failure("cannot find a free port for " + in_quotes(label));
  const int number = ntohs(address.sin_port);
  held_.try_emplace({group, label}, Held{std::move(bound), number});
  return number;
}

}  // namespace consul_sync
