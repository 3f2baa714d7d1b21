// Leads a topology through its epochs. It runs in the first acker, on one thread, for one incarnation.
//
//   begin      to the spouts, which send a marker down every channel
//   copied     from each executor once it has its snapshot; under exactly-once it is frozen from then
//   resume     to all, when all have copied
//   stored     from each executor once its files are durable; after the last, the manifest is written
//              and offered to the director, whose write of the directive commits it
//   committed  to all, which then publish and ack
//
// An executor takes no snapshot before it has published the one before. So a hurried epoch may begin
// while the last is still being written, and holds the spouts back until then.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "acker/watermarks.hpp"
#include "checkpoint/archive.hpp"
#include "control/directive.hpp"
#include "control/report.hpp"
#include "topology/layout.hpp"
#include "transport/outlet.hpp"
#include "wire/frame.hpp"

namespace gale::acker {

struct Surroundings {
  const topology::Layout& layout;
  const Clock& clock;
  transport::Outlet& outlet;
  checkpoint::Keeping keeping;
  std::function<void()> wake;  ///< Any thread. Has `step` called.
};

class Coordinator {
 public:
  Coordinator(const Surroundings& around, std::shared_ptr<const control::Directive> directive);

  void follow(std::shared_ptr<const control::Directive> directive) { directive_ = std::move(directive); }
  void deliver(const wire::Frame& frame);
  /// Returns when to call again.
  Time step(control::NodeState& state);
  /// Whether the dead letters of the checkpoint that it started from are out.
  [[nodiscard]] bool is_ready() const { return latest_manifest_ != nullptr; }

 private:
  using Note = wire::EpochNote;
  using Sequel = std::function<void()>;

  /// What the background has done, for `step` to go on from.
  struct Mailbox {
    std::mutex mutex;
    std::vector<Sequel> sequels;
  };

  /// `job` must not touch this object, which may be gone; its sequel may.
  void in_background(std::function<Sequel()> job);
  Time begin_when_due();
  void resume();
  [[nodiscard]] checkpoint::Manifest assemble();
  void prepare();
  void publish();
  void announce_commit();
  void tell_all(const Note& note, bool only_spouts = false) const;
  void tell(std::uint32_t component, const Note& note) const;

  const Surroundings& around_;
  std::shared_ptr<const control::Directive> directive_;
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::shared_ptr<const checkpoint::Manifest> latest_manifest_;
  control::Checkpoint prepared_;
  bool awaits_director_ = false;
  std::string fatal_;
  std::unique_ptr<Watermarks> watermarks_;

  // The latest epoch to have come this far:
  std::uint64_t committed_;
  std::uint64_t resumed_ = committed_;
  std::uint64_t begun_ = committed_;
  std::uint64_t wanted_ = committed_;
  wire::Ending ending_ = wire::Ending::none;  ///< Of the one begun.

  std::size_t copied_ = 0;
  std::size_t stored_ = 0;
  std::vector<checkpoint::Contribution> contributions_;      ///< By executor.
  std::vector<checkpoint::TimeRecord> watermarks_of_epoch_;  ///< By component.
  std::size_t done_ = 0;
  bool complete_ = true;

  Duration interval_;
  Time next_begin_ = never;
  Time begun_at_;
  Time resumed_at_ = never;
  Duration pause_{0};
};

}  // namespace gale::acker
