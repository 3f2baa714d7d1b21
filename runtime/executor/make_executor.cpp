#include "executor/bolt_executor.hpp"
#include "executor/spout_executor.hpp"

namespace gale::executor {

std::unique_ptr<Executor> make_executor(const Services& services, std::uint32_t index) {
  if (services.layout.component_of(services.layout.executors()[index].first_task).spout) {
    return std::make_unique<SpoutExecutor>(services, index);
  }
  return std::make_unique<BoltExecutor>(services, index);
}

}  // namespace gale::executor
