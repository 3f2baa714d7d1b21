// What a cluster keeps in ZooKeeper, beside each topology's directive. None of it is secret.
#pragma once

#include <map>
#include <optional>

#include "control/directive.hpp"
#include "director/resumption.hpp"

namespace gale::cluster {

/// A Nimbus or a supervisor that is up. Ephemeral.
struct Member {
  std::string id;  ///< Lasts as long as its data directory and its address do.
  std::string host;
  std::vector<std::uint32_t> ports;  ///< A supervisor's slots, or the port of Nimbus.
  Millis started = 0;
};

/// A worker's place.
struct Slot {
  std::string supervisor;
  std::string host;
  std::uint32_t port = 0;
  std::uint64_t since = 0;  ///< Tells this stay from any other of the same worker and generation.

  bool operator==(const Slot&) const = default;
};

/// What is run.
struct Version {
  std::string package;        ///< Its SHA-256; empty if there is no such version.
  std::uint32_t workers = 0;  ///< Wanted.
  std::map<std::string, std::uint32_t>
      rebalanced;  ///< Executors by component, where they differ from the package's.
  // These follow from the above:
  std::uint32_t executors = 0;
  std::uint32_t tasks = 0;
  Duration timeout{0};

  bool operator==(const Version&) const = default;
};

/// What the workers are being stopped for.
struct Change {
  enum class Kind : std::uint8_t { none, growth, rebalance, upgrade, kill };

  Kind kind = Kind::none;
  std::uint64_t since = 0;  ///< Tells it from the one before.
  Duration wait{0};         ///< It takes no less.
  Duration patience{0};     ///< Workers that have not drained by then are ended all the same.
  Version next;
  director::Intent intent;
  Duration trial{0};  ///< For an upgrade: the time that the next version has to commit.

  bool operator==(const Change&) const = default;
};

/// The way back from a version that has yet to commit.
struct Trial {
  Duration limit{0};  ///< 0 if no version is on trial.
  Version from;
  control::Start before;

  bool operator==(const Trial&) const = default;
};

/// A submitted topology. Only Nimbus writes it, and signs it.
struct Deployment {
  std::uint64_t serial = 0;  ///< Raised with each write.
  std::string name;
  std::string id;
  Millis submitted = 0;
  bool active = true;
  std::string error;   ///< Why it has failed. It has no slots until that is cleared.
  std::string notice;  ///< Why the last upgrade was reverted.
  Version version;
  Version previous;
  control::Start start;     ///< Of the present generation.
  std::vector<Slot> slots;  ///< By worker.
  Change change;
  Trial trial;
  std::string replay;  ///< See control::Directive.

  [[nodiscard]] bool is_changing() const { return change.kind != Change::Kind::none; }
  [[nodiscard]] bool is_on_trial() const { return trial.limit > Duration(0); }
  bool operator==(const Deployment&) const = default;
};

struct Signed {
  std::string record;
  std::string signature;
};

/// The deployments that a supervisor should read, so that it need not watch them all.
struct Assigned {
  Names topologies;
};

/// Tells the cluster's storage from any other. See identity_mark.
struct StorageMark {
  std::string id;
};

// Supervisors may read these:
inline const std::string leader_path = "nimbus/leader";
inline const std::string nimbuses_path = "nimbus/members";
inline const std::string deployments_path = "nimbus/deployments";
inline const std::string assignments_path = "nimbus/assignments";
inline const std::string storage_mark_path = "nimbus/storage";
// And write these, as well as directives:
inline const std::string supervisors_path = "supervisors";
inline std::string observations_path(const std::string& name) {
  return "topologies/" + name + "/observations";
}
inline std::string observation_name(const Deployment& deployment, std::uint32_t worker) {
  return fmt::format("{}.{}.{}", deployment.start.generation, worker, deployment.slots.at(worker).since);
}

/// The package's plan, as the version runs it on that many workers.
topology::Plan shaped(topology::Plan plan, const Version& version, std::uint32_t workers);

/// The signature covers the path too.
std::string sign(const Deployment& deployment, const std::string& signing_key);
/// Throws unless Nimbus has signed this text for this path.
Deployment verified(const std::string& path, const std::string& text, const std::string& public_key);
/// For Watched.
inline auto verifier(const std::string& public_key) {
  return [public_key](const std::string& path, const std::string& text) {
    return verified(path, text, public_key);
  };
}

}  // namespace gale::cluster
