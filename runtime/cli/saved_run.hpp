// What a topology's earlier runs have left in the data directory, and where a new one begins.
#pragma once

#include <optional>

#include "checkpoint/archive.hpp"
#include "control/directive.hpp"
#include "nimbus/nimbus.hpp"
#include "storage/data_directory.hpp"

namespace gale::cli {

/// What the user has said about it.
struct Intent {
  bool fresh = false;
  Names dropped;              ///< Components that are to lose what they have saved.
  bool replays_only = false;  ///< Then even a finished run's checkpoint is gone on from.
};

/// The last run's; nothing if there was none. Throws if it is damaged, or missing beside its checkpoints.
std::optional<control::Directive> read_last_directive(const storage::TopologyDirectory& directory,
                                                      const std::string& name);

class SavedRun {
 public:
  /// Reads, and changes nothing. Throws a UsageError with all that would be dropped, misread or is damaged.
  SavedRun(const storage::TopologyDirectory& directory, const topology::Plan& plan, Intent intent);

  /// For the user: "resuming from checkpoint 12". Empty if nothing has run before.
  [[nodiscard]] const std::string& outlook() const { return outlook_; }

  /// Clears away, or sets aside, what the run does not go on from. The caller holds the lock.
  nimbus::Start begin();
  /// A finished run's checkpoint, into which its dead letters are replayed, outlasts a fresh start that
  /// comes to nothing. Call the first once the new run is under way, or the second if it never is.
  void forget_last_run() const;
  void keep_last_run(const std::string& name) const;

 private:
  void examine(const topology::Plan& plan);
  void check_state_for_replay(const topology::Plan& plan) const;
  void check_checkpoint(const topology::Plan& plan);
  void set_everything_aside();
  void drop_state();

  const storage::TopologyDirectory& directory_;
  Intent intent_;
  std::optional<control::Directive> last_;
  bool resumes_ = false;
  std::optional<checkpoint::Manifest> without_dropped_;
  std::string outlook_;
};

}  // namespace gale::cli
