// Where things are in a cluster's storage:
//
//   packages/HASH, packages/HASH.plan
//   topologies/NAME/checkpoints/RUN/, dead-letters/, set-aside/TIME/
#pragma once

#include "cluster/config.hpp"
#include "control/place.hpp"
#include "topology/plan.hpp"

namespace gale::cluster {

class Shelves {
 public:
  /// As the configuration's role reaches them. Throws a UsageError if S3 has no credentials.
  explicit Shelves(const Config& config);

  [[nodiscard]] const control::Place& root() const { return root_; }
  [[nodiscard]] control::Place packages() const { return root_ / "packages"; }
  [[nodiscard]] control::Place topology(const std::string& name) const;
  [[nodiscard]] control::Place dead_letters(const std::string& name) const {
    return topology(name) / "dead-letters";
  }
  /// The topology's own place, unless it has named a folder for its checkpoints.
  [[nodiscard]] control::Place state(const topology::Plan& plan) const;
  [[nodiscard]] control::Place checkpoints(const topology::Plan& plan, const std::string& run) const {
    return state(plan) / "checkpoints" / run;
  }

 private:
  control::Place root_;
  std::string supervisor_key_;
};

// A mark is a blob that says something just by being there.
bool has_mark(const control::Place& place, const std::string& mark);
void put_mark(const control::Place& place, const std::string& mark);

/// In the root: this is the storage whose StorageMark is in ZooKeeper.
inline std::string identity_mark(const std::string& id) { return "identity-" + id; }
/// In the folder that a topology names for its checkpoints: Nimbus sees this one.
inline const std::string shared_mark = "shared";
/// In a topology's place: it may have checkpoints.
inline const std::string has_run_mark = "has-run";

}  // namespace gale::cluster
