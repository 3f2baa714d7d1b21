// Whether a topology goes on from what the last run of its name has left, and from where.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "checkpoint/archive.hpp"
#include "control/directive.hpp"

namespace gale::director {

/// What the user has said about it.
struct Intent {
  bool fresh = false;
  Names dropped;         ///< Components that are to lose what they have saved.
  bool goes_on = false;  ///< Even from a finished run's checkpoint.

  bool operator==(const Intent&) const = default;
};

class Resumption {
 public:
  struct Earlier {
    std::function<std::optional<control::Directive>()> directive;  ///< Not asked for under --fresh.
    std::function<std::unique_ptr<storage::Blobs>(const std::string& run)> checkpoints;
    bool reads_every_part = true;
  };

  /// Reads, and changes nothing. Throws a UsageError with all that would be dropped, misread or is damaged.
  Resumption(const Earlier& earlier, const topology::Plan& plan, Intent intent);

  [[nodiscard]] const std::optional<control::Directive>& last() const { return last_; }
  [[nodiscard]] bool resumes() const { return resumes_; }
  [[nodiscard]] bool drops_state() const { return resumes_ && without_dropped_; }
  /// For the user: "resuming from checkpoint 12". Empty if nothing has run before.
  [[nodiscard]] std::string outlook() const;

  /// If state is dropped, this writes a manifest without it. Set the old checkpoint aside first.
  control::Start begin();

 private:
  void check_checkpoint(const topology::Plan& plan, Names& dropped, bool reads_every_part);

  bool is_resumable_;
  bool saves_nothing_;
  std::optional<control::Directive> last_;
  std::unique_ptr<storage::Blobs> blobs_;
  bool resumes_ = false;
  std::optional<checkpoint::Manifest> without_dropped_;
};

/// The time, as a name for what is set aside.
std::string stamp_for_setting_aside();

}  // namespace gale::director
