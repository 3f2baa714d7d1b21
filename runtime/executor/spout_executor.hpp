// Runs a spout's tasks: polls them, tracks their tuples, and replays or reports those that fail.
// It needs no timer for its trees, since every loss is a death, a broken link or a holder's timeout.
//
// spout_executor.cpp has the calls into the plugin; spout_emits.cpp gives each emit its root;
// spout_tracking.cpp has the rest of a tree's life; spout_checkpoints.cpp takes positions.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "executor/emitted_ids.hpp"
#include "executor/executor.hpp"
#include "executor/pace.hpp"
#include "executor/pending_trees.hpp"

namespace gale::executor {

class SpoutExecutor final : public Executor {
 public:
  SpoutExecutor(const Services& services, std::uint32_t index);

 private:
  static constexpr std::size_t most_pending_bytes = std::size_t{64} << 20U;

  struct History {
    std::uint64_t serial = 0;
    std::uint32_t failures = 0;
  };
  struct Failure {
    std::uint32_t slot = 0;
    std::string cause;
  };
  /// A dead letter of the spout's own, before its source is looked up.
  struct Discard {
    std::optional<std::uint64_t> id;
    storage::DeadLetter letter;
  };

  /// What the executor knows of one task.
  struct Source {
    HostedTask* task = nullptr;
    PendingTrees trees;
    std::deque<Tree> overflow;              ///< Emitted while every slot was taken.
    std::multimap<Time, Failure> failures;  ///< By the end of their backoff.
    std::vector<std::uint64_t> acked;       ///< Ids that the plugin has yet to hear of.
    std::vector<Discard> discards;
    std::vector<std::uint64_t> discarded_ids;  ///< To be acked once their letters are stored.
    /// Ids that the plugin was told have failed, and may send again: the newer and the older ones.
    std::array<absl::flat_hash_map<std::uint64_t, History>, 2> failed_ids;
    EmittedIds ids;
    std::uint64_t sealed_emits = 0;
    Pace pace;
    std::uint32_t idle_polls = 0;
    bool polled = false;         ///< In this epoch.
    bool found_nothing = false;  ///< Its last poll.
    bool finished = false;       ///< What its last poll said.
    bool complete = false;       ///< It finished without being told to stop.
  };

  void redirect(bool new_incarnation) override;
  void accept(wire::Kind kind, const wire::Frame& frame) override;
  bool work() override;
  void letters_stored() override;
  void published(HostedTask& task) override;

  void set_active(bool active);
  bool serve(Source& source);
  bool tell_acks(Source& source);
  bool handle_failures(Source& source);
  bool tell_failure(Source& source, const Failure& failure);
  void poll(Source& source);
  bool succeeded(HostedTask& task, gale_status status);
  Data locate(Source& source, std::uint64_t id);
  bool wind_down();
  /// How many more tuples it may have pending.
  [[nodiscard]] std::size_t room_of(const Source& source) const {
    // Under exactly-once, only a spout with no position has to keep what is not acked.
    if (is_exact() && (!component().states.empty() || plugin().settled == nullptr)) return SIZE_MAX;
    if (source.trees.bytes() >= most_pending_bytes) return 0;
    return max_pending_ - std::min(max_pending_, is_exact() ? source.ids.size() : source.trees.count());
  }
  [[nodiscard]] bool has_room(const Source& source) const { return room_of(source) > 0; }
  Source& source_of(std::uint32_t task) { return sources_.at(task - first_task_); }

  bool close_epoch();
  void take_positions();
  void report_partitions();
  bool awaits_trees();
  void hurry_for(const Source& source);
  void answer_locate(const wire::Frame& request);

  void install_host_calls(HostedTask& task);
  void emit(Source& source, const gale_emit& emit);
  /// False if the tuple was refused, and is a dead letter.
  bool emit_row(Source& source, const gale_emit& emit);
  void emit_tray(HostedTask& task) override;
  void note_emits(Source& source, std::uint32_t rows);
  [[nodiscard]] bool is_tracked(const gale_emit& emit) const {
    return is_tracking() && (emit.flags & GALE_EMIT_UNANCHORED) == 0;
  }
  /// Under exactly-once it says where the tuple came of, if anything needs to know. Else it is 0.
  [[nodiscard]] wire::Root untracked_root(const Source& source, const gale_emit& emit) const;
  void note_untracked(Source& source, const gale_emit& emit) const;
  void track(Source& source, const gale_emit& emit);
  void track_tray(Source& source);
  void number_tray(Source& source);
  void fill(Source& source, Tree& tree, const gale_emit& emit);
  wire::Root next_attempt(Source& source, std::uint32_t slot);
  void launch(Source& source, std::uint32_t slot, const gale_emit& emit);
  void resend(Source& source, std::uint32_t slot);
  bool launch_overflow(Source& source);
  void complete(wire::Reader roots);
  void fail(Source& source, Tree& tree, std::string_view cause, bool uses_attempt);
  void accept_letter(wire::Reader body);
  static std::uint64_t identify(const Source& source, Value place, std::uint64_t serial,
                                std::uint64_t content);
  void refuse(Source& source, std::optional<std::uint64_t> id, const gale_emit& emit, std::string_view why);
  void discard(Source& source, std::optional<std::uint64_t> id, Data tuple, std::string_view why);
  bool file_discards(Source& source);
  [[nodiscard]] bool plugin_resends(const Tree& tree) const {
    return tree.has_id && (plugin().flags & GALE_HANDLES_FAIL) != 0;
  }

  const std::size_t max_pending_;
  const std::uint32_t first_task_;
  const bool has_event_time_ = has_event_time(plan());
  std::vector<Source> sources_;
  std::vector<std::uint64_t> telling_;
  std::vector<routing::Stretch> stretches_;
  std::size_t turn_ = 0;
  std::uint32_t emits_left_ = 0;  ///< In the running poll.
  std::uint64_t last_serial_ = 0;
  bool active_ = false;
  bool stopping_ = false;

  /// While positions wait to be sealed: the last emit before them.
  std::optional<std::uint64_t> position_serial_;
  /// The emits before them that the plugin has since been told to send again, and has not.
  std::set<std::uint64_t> unsent_failures_;
  Time next_look_at_trees_;
  wire::Decoder decoder_;
  /// For each attempt in flight with dead letters, how many there were of each tuple.
  absl::flat_hash_map<wire::Root, absl::flat_hash_map<std::uint64_t, std::uint32_t>> letter_counts_;
};

}  // namespace gale::executor
