// Writing to a reader that may be slow, without ever blocking.
//
// Bytes cannot be taken back from a pipe, but a write of up to PIPE_BUF goes in whole or not at all.
// So records go out in pieces of that size, and only a larger record can be torn by a kill. The
// ledger tells the next writer to end such a line before it starts its own.
#include <poll.h>

#include <climits>
#include <gale/kit/failure_point.hpp>
#include <gale/kit/record_writer.hpp>
#include <optional>

#include "sink.hpp"

namespace gale::file {
namespace {

class StreamSink final : public Sink {
 public:
  StreamSink(Destination destination, Descriptor inherited, const Status& status, Task task)
      : to_(std::move(destination)),
        task_(task),
        stream_(std::move(inherited)),
        ledger_(Ledger::in_scratch(to_.scratch, status)) {
    // A terminal can stop in mid-write, and the flags of the inherited one belong to the shell too.
    if (::isatty(stream_.get()) != 0) {
      if (Descriptor own = open_without_blocking(stream_.alias())) stream_ = std::move(own);
    }
  }
  ~StreamSink() override { stop_watching(); }

  bool write(std::string_view records, std::span<const std::size_t> ends) override {
    stop_watching();
    if (!stream_ && !connect()) return try_again_in(std::chrono::milliseconds(50));
    if (!writable()) return watch();
    if (!lock_ && !take_lock()) return try_again_in(std::chrono::milliseconds(1));

    while (!lead_.empty()) {
      const std::size_t count = put(lead_);
      if (count == 0) return watch();
      lead_.erase(0, count);
      if (lead_.empty()) ledger_.write(note_);
    }
    while (done_ < records.size()) {
      if (!put_piece(records, ends)) {
        if (!within_record()) lock_.reset();
        return watch();
      }
    }
    done_ = 0;
    lock_.reset();
    return true;
  }

  bool publish(std::string_view records, Receipt& receipt, const Receipts& receipts) override {
    if (publishing_ends_.empty()) {
      kit::failure_point("publish-begun");
      publishing_ends_ = kit::record_ends(records, to_.syntax);
      done_ = receipt.published;
    }
    if (!write(records, publishing_ends_)) {
      // A slow reader is where a kill is likely to find it.
      if (!within_record()) receipt.published = done_;
      receipts.save(receipt);
      return false;
    }
    publishing_ends_.clear();
    kit::failure_point("publish-written");
    return true;
  }

  [[nodiscard]] bool may_wait() const override { return true; }

 private:
  static Descriptor open_without_blocking(const std::string& path) {
    return Descriptor(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  }

  /// False while a named pipe has no reader.
  bool connect() {
    stream_ = open_without_blocking(to_.path);
    if (!stream_ && errno != ENXIO) throw_errno("cannot write to '" + to_.path + "'");
    return static_cast<bool>(stream_);
  }

  bool take_lock() {
    if (!lock_.emplace(ledger_.descriptor(), Lock::Wait::no).held()) {
      lock_.reset();
      return false;
    }
    note_ = ledger_.read();
    if (std::exchange(note_.end, 0) != 0) lead_ = "\n";
    if (claim_header(to_, note_)) lead_ += to_.header;
    return true;
  }

  /// Writes the whole records that fit in one piece, or else a part of one. False if there is no room.
  bool put_piece(std::string_view records, std::span<const std::size_t> ends) {
    const auto beyond = std::ranges::upper_bound(ends, done_ + PIPE_BUF);
    const std::size_t whole = beyond == ends.begin() ? 0 : *std::prev(beyond);
    if (whole <= done_ && !within_record()) {
      if (!writable()) return false;
      note_within_record(true);
    }
    const std::size_t count = put(records.substr(done_, whole > done_ ? whole - done_ : PIPE_BUF));
    done_ += count;
    note_within_record(done_ > 0 && !std::ranges::binary_search(ends, done_));
    return count > 0;
  }

  [[nodiscard]] bool within_record() const { return note_.end != 0; }
  void note_within_record(bool within) {
    if (within == within_record()) return;
    note_.end = within ? 1 : 0;
    ledger_.write(note_);
  }

  /// A pipe that polls as writable has room for PIPE_BUF bytes.
  std::size_t put(std::string_view bytes) {
    if (!writable()) return 0;
    const ssize_t count = ::write(stream_.get(), bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
    if (count >= 0 || errno == EAGAIN || errno == EINTR) return std::max<ssize_t>(count, 0);
    throw_errno("cannot write to " + (to_.path == "-" ? "standard output" : "'" + to_.path + "'"));
  }

  [[nodiscard]] bool writable() const { return stream_.is_ready_for(POLLOUT); }

  bool watch() {
    task_.watch(stream_.get(), POLLOUT);
    watching_ = true;
    return false;
  }
  void stop_watching() {
    if (std::exchange(watching_, false)) task_.unwatch(stream_.get());
  }
  bool try_again_in(Duration pause) {
    task_.wake_at(task_.now() + pause);
    return false;
  }

  Destination to_;
  Task task_;
  Descriptor stream_;
  Ledger ledger_;
  std::optional<Lock> lock_;  // kept between calls only within a record
  Note note_;
  std::string lead_;  // goes out before any record
  std::size_t done_ = 0;
  std::vector<std::size_t> publishing_ends_;
  bool watching_ = false;
};

}  // namespace

std::unique_ptr<Sink> stream_sink(Destination destination, Descriptor inherited, const Status& status,
                                  Task task) {
  return std::make_unique<StreamSink>(std::move(destination), std::move(inherited), status, task);
}

}  // namespace gale::file
