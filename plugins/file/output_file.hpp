// Appending to a file that others append to as well, any of whom may be killed in mid-write.
//
// A last line without a newline may be a torn record, or the way that a user saved the file. To tell
// them apart, each write is noted in a ledger while it lasts. The ledger is a hidden file beside the
// output, so that it outlives the run, and goes away when the output is closed. One thread.
#pragma once

#include "sink.hpp"

namespace gale::file {

class OutputFile {
 public:
  OutputFile(Destination destination, Descriptor inherited)
      : to_(std::move(destination)), inherited_(inherited), file_(std::move(inherited)) {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Opens the file that has the name now, and keeps other writers out of it.
  [[nodiscard]] Lock lock();

  // These need the lock.
  /// Removes a torn record, writes what must precede `records`, and notes that they follow.
  void begin(std::string_view records);
  /// They are all written.
  void end() const { ledger_.write({.header = ledger_.read().header}); }
  /// Takes back all that followed `begin`.
  void abandon();

  [[nodiscard]] const Destination& destination() const { return to_; }
  [[nodiscard]] const Descriptor& descriptor() const { return file_; }
  [[nodiscard]] bool is_regular() const { return regular_; }
  void sync() const {
    if (regular_) file_.sync(to_.path);
  }

 private:
  [[nodiscard]] bool was_moved() const;
  void open();
  void open_ledger();
  void repair(const Note& note);
  void cut_at(std::uint64_t size);
  std::string lead_in(std::uint64_t size, Note& note);
  [[nodiscard]] std::string present_header() const;

  Destination to_;
  bool inherited_;
  Descriptor file_;
  Identity identity_;
  bool regular_ = false;
  bool header_checked_ = false;
  Ledger ledger_;
  std::string beside_;  // the ledger's path, unless it is in the scratch folder
  Note before_;         // as it was before `begin`, with the size in `begin`
};

}  // namespace gale::file
