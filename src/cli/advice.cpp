#include "cli/advice.h"

namespace consul_sync::cli {

std::string with_advice(std::string message, Remedy remedy) {
  switch (remedy) {
    case Remedy::none:
    case Remedy::acl_rule:
    case Remedy::more_connections:
      break;
    case Remedy::adopt:
      return message + "; to adopt it, give --adopt";
    case Remedy::adopt_from:
      return message +
             "; to take over from that owner, give --adopt-from, which also removes its services that are "
             "not declared here";
    case Remedy::run_scripts:
      return message + "; `run` and `exec` run the script themselves with --enable-script-checks";
    case Remedy::longer_lease:
      return message + "; set the length with --lease";
  }
  return message;
}

}  // namespace consul_sync::cli
