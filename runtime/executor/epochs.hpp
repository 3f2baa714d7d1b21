// One executor's part in the protocol of acker/coordinator.hpp: how far its epochs have come, and what
// waits for their commit. The executor's thread only.
#pragma once

#include <deque>
#include <optional>

#include "control/directive.hpp"
#include "executor/hosted_task.hpp"
#include "executor/services.hpp"
#include "wire/frame.hpp"

namespace gale::executor {

class Epochs {
 public:
  /// A call of a task's `commit` that is owed. A spout's has no output.
  struct Publication {
    HostedTask* task = nullptr;
    std::uint32_t rank = 0;
    std::uint64_t epoch = 0;
    wire::Frame output;
  };

  /// `on_failure` is called from the background, with why a checkpoint could not be written.
  Epochs(const Services& services, std::uint32_t executor, std::function<void(std::string)> on_failure)
      : services_(services), executor_(executor), on_failure_(std::move(on_failure)) {}

  /// Gives up the epoch in progress, for a new incarnation.
  void reset(const control::Directive& directive);
  void accept(const wire::EpochNote& note);

  /// An epoch is *closing* from when it has begun, at a spout, or has all its markers, at a bolt.
  void close(const wire::Marker& marker) { closing_ = marker; }
  [[nodiscard]] const std::optional<wire::Marker>& closing() const { return closing_; }
  /// Whether the last snapshot is committed and published.
  [[nodiscard]] bool is_caught_up() const { return committed_ >= sealed_ && publications_.empty(); }
  /// Has the tasks' snapshots written, with the changes to the dead letters.
  void seal(std::deque<HostedTask>& tasks);
  /// Until all have their snapshot, no tuple may move.
  [[nodiscard]] bool is_frozen() const { return pauses_ && resumed_ < sealed_; }
  /// How the last epoch ended, once it is published.
  [[nodiscard]] wire::Ending ending() const { return is_caught_up() ? ending_ : wire::Ending::none; }

  void owe(Publication publication) { publications_.push_back(std::move(publication)); }
  /// The first that is committed, or null.
  [[nodiscard]] const Publication* due() const {
    return !publications_.empty() && publications_.front().epoch <= committed_ ? &publications_.front()
                                                                               : nullptr;
  }
  void pop_due() { publications_.pop_front(); }

  /// `size` is about its bytes.
  void add_letter(storage::DeadLetter letter, std::size_t size);
  /// The keys of the records whose replay is part of the open epoch.
  Names& replayed() { return letters_.removed; }

  void send(const wire::EpochNote& note, std::string_view body = {}) const;
  /// The coordinator's answer to `times`, once it has come.
  std::optional<Millis> take_watermark() { return std::exchange(watermark_, std::nullopt); }

  /// The request goes out at the next `send_requests`, which must wait for the links.
  void hurry() { wanted_ = sealed_ + 1; }
  void send_requests();
  /// Once in an incarnation; further calls do nothing.
  void send_done(bool complete);

 private:
  using Note = wire::EpochNote;

  [[nodiscard]] wire::Buffer frame_of(const Note& note) const;

  const Services& services_;
  const std::uint32_t executor_;
  std::function<void(std::string)> on_failure_;
  const bool pauses_ = services_.layout.plan().guarantee == topology::Guarantee::exactly_once;
  std::uint32_t incarnation_ = 0;

  // The latest epoch to have come this far:
  std::uint64_t wanted_ = 0;
  std::uint64_t asked_for_ = 0;
  std::uint64_t sealed_ = 0;
  std::uint64_t resumed_ = 0;
  std::uint64_t committed_ = 0;

  std::optional<wire::Marker> closing_;
  wire::Ending ending_ = wire::Ending::none;
  std::optional<Millis> watermark_;
  bool done_ = false;
  std::deque<Publication> publications_;
  storage::LetterChanges letters_;
  std::size_t letter_bytes_ = 0;
};

}  // namespace gale::executor
