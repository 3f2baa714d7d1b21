// Where the `file` bolt's records go. One thread each; any number of sinks, in any processes, may
// share an output, and their records never interleave.
#pragma once

#include <gale/kit/record_format.hpp>
#include <gale/task.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "descriptor.hpp"
#include "ledger.hpp"
#include "receipts.hpp"

namespace gale::file {

struct Destination {
  std::string path;
  kit::Syntax syntax;
  std::string header;   ///< Precedes the first record of all.
  std::string scratch;  ///< A folder that all tasks of the run share.
};

class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  /// Writes `records`, which end at the offsets `ends`. False if that has to wait: a poll will
  /// follow, in which to call it with the same arguments. Throws Unavailable, having written
  /// nothing, if the disk is full.
  virtual bool write(std::string_view records, std::span<const std::size_t> ends) = 0;
  /// Whether `write` ever returns false.
  [[nodiscard]] virtual bool may_wait() const = 0;
  /// Makes what was written durable.
  virtual void sync() {}
  /// The same in the background, before the next checkpoint commits.
  virtual void sync_for_checkpoint() {}

  /// Writes what the receipt does not cover of `records`, durably, and saves it as far as that is needed
  /// to go on after a kill. False if that has to wait: as for `write`, or else for `awaited`.
  virtual bool publish(std::string_view records, Receipt& receipt, const Receipts& receipts) = 0;
  /// The interrupted publish that the output ends in.
  virtual std::optional<Receipt> awaited(const Receipts& /*receipts*/) { return {}; }
};

// `inherited` is the descriptor that the path names, if it names one.

/// For regular files, and devices that take everything at once.
std::unique_ptr<Sink> file_sink(Destination destination, Descriptor inherited, Task task);
/// For pipes, sockets and terminals, whose reader may take its time.
std::unique_ptr<Sink> stream_sink(Destination destination, Descriptor inherited, const Status& status,
                                  Task task);

/// For an output that cannot be read back: true if the header is still to be written, in which case
/// `note` now says that it was. Throws if another header was.
inline bool claim_header(const Destination& destination, Note& note) {
  const std::uint64_t hash = std::hash<std::string>{}(destination.header) | 1U;
  if (destination.header.empty() || note.header == hash) return false;
  if (note.header != 0)
    throw Fatal("another bolt writes CSV with other columns to '" + destination.path + "'");
  note.header = hash;
  return true;
}

}  // namespace gale::file
