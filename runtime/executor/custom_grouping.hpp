// A grouping plugin, as a router's Chooser. It runs within the sending task's emit.
#pragma once

#include "executor/hosted_task.hpp"
#include "routing/route.hpp"

namespace gale::executor {

class CustomGrouping final : public routing::Chooser {
 public:
  /// Throws if the plugin cannot be created.
  CustomGrouping(Executor& owner, const gale_component& plugin, Value context);
  CustomGrouping(const CustomGrouping&) = delete;
  CustomGrouping& operator=(const CustomGrouping&) = delete;
  ~CustomGrouping() override { plugin_.destroy(host_.self); }

  std::span<const std::uint32_t> choose(std::uint32_t source_task, Values tuple) override;

 private:
  const gale_component& plugin_;
  HostedTask host_;
};

}  // namespace gale::executor
