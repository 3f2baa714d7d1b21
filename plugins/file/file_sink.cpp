// Appending to a file that others append to as well, any of whom may be killed in mid-write.
//
// A last line without a newline may be a torn record, or the way that a user saved the file. To tell
// them apart, each write is noted in a ledger while it lasts. The ledger is a hidden file beside the
// output, so that it outlives the run, and goes away when the sink is closed.
#include <filesystem>
#include <gale/kit/csv_row.hpp>
#include <gale/kit/line_splitter.hpp>
#include <gale/kit/record_writer.hpp>
#include <gale/kit/utf8.hpp>

#include "sink.hpp"

namespace gale::file {
namespace {

namespace fs = std::filesystem;

std::string_view first_line(std::string_view text) {
  if (text.starts_with(kit::byte_order_mark)) text.remove_prefix(kit::byte_order_mark.size());
  return text.substr(0, text.find_first_of("\r\n"));
}

bool same_columns(std::string_view a, std::string_view b) {
  kit::CsvRow row_a(',');
  kit::CsvRow row_b(',');
  constexpr auto complete = kit::CsvRow::State::complete;
  return a == b || (row_a.start(a) == complete && row_b.start(b) == complete &&
                    std::ranges::equal(row_a.cells(), row_b.cells()));
}

class FileSink final : public Sink {
 public:
  FileSink(Destination destination, Descriptor inherited)
      : to_(std::move(destination)), inherited_(inherited), file_(std::move(inherited)) {}

  ~FileSink() override {
    if (beside_.empty() || ::flock(file_.get(), LOCK_EX) != 0) return;
    // Another writer's torn record is repaired by whoever comes next, and they need the note.
    if (ledger_.read().end == 0 && !ledger_.was_removed()) ::unlink(beside_.c_str());
  }

  bool write(std::string_view records, std::span<const std::size_t> /*ends*/) override {
    if (!ledger_.descriptor() || was_moved()) open();
    const Lock lock(inherited_ || !regular_ ? ledger_.descriptor() : file_, Lock::Wait::yes);
    if (!beside_.empty() && ledger_.was_removed()) open_ledger();
    Note note = ledger_.read();
    if (regular_) repair(note);

    const off_t size = file_.status().st_size;
    const Note before{.header = note.header};
    const std::string lead = lead_in(size, note);
    if (regular_) note_write(before, size, lead, records);
    if (!write_all(lead) || !write_all(records)) {
      const int error = errno;
      if (regular_) cut_at(size);
      ledger_.write(before);
      errno = error;
      throw_errno("cannot write to '" + to_.path + "'");
    }
    ledger_.write({.header = note.header});
    return true;
  }

  [[nodiscard]] bool may_wait() const override { return false; }

  void sync() override {
    // After a failed fsync the data may be gone, so trying again would prove nothing.
    if (regular_ && ::fsync(file_.get()) != 0) {
      throw Fatal("cannot save '" + to_.path + "': " + std::generic_category().message(errno));
    }
  }

 private:
  /// As by logrotate: then a new file takes the name.
  [[nodiscard]] bool was_moved() const {
    Status status{};
    return !inherited_ && (::stat(to_.path.c_str(), &status) != 0 || identity_of(status) != identity_);
  }

  void open() {
    if (!inherited_) {
      if (file_) sync();
      std::error_code unmade;  // opening the file gives the reason
      fs::create_directories(fs::path(to_.path).parent_path(), unmade);
      constexpr mode_t by_umask = 0666;
      Descriptor file(::open(to_.path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, by_umask));
      if (!file && errno == ENOENT && unmade) errno = unmade.value();
      if (!file) throw_errno("cannot write to '" + to_.path + "'");
      file_ = std::move(file);
    }
    const Status status = file_.status();
    identity_ = identity_of(status);
    regular_ = S_ISREG(status.st_mode);
    header_checked_ = false;
    open_ledger();
  }

  void open_ledger() {
    std::error_code error;
    const fs::path real = inherited_ || !regular_ ? fs::path() : fs::canonical(to_.path, error);
    if (!real.empty()) {
      beside_ = real.parent_path() / ("." + real.filename().string() + ".gale");
      ledger_ = Ledger(beside_);
      if (ledger_.descriptor()) return;
    }
    beside_.clear();
    ledger_ = Ledger::in_scratch(to_.scratch, file_.status());
  }

  void note_write(Note note, off_t size, const std::string& lead, std::string_view records) const {
    note.inode = identity_.second;
    note.begin = size;
    note.end = size + lead.size() + records.size();
    const std::size_t from_lead = lead.copy(note.first_bytes.data(), note.first_bytes.size());
    records.copy(note.first_bytes.data() + from_lead, note.first_bytes.size() - from_lead);
    ledger_.write(note);
  }

  /// Removes the unfinished record, if any, that a killed writer left at the end.
  void repair(const Note& note) {
    if (note.end == 0 || note.inode != identity_.second) return;
    const auto size = static_cast<std::uint64_t>(file_.status().st_size);
    if (size <= note.begin || size >= note.end) return;
    const Descriptor readable(::open(file_.alias().c_str(), O_RDONLY | O_CLOEXEC));
    const std::string written = readable.read_at(static_cast<off_t>(note.begin), size - note.begin);
    if (written.size() != size - note.begin) throw_errno("cannot read back '" + to_.path + "'");
    // Since the kill, someone may have put other content in the file.
    const std::string_view noted(note.first_bytes.data(), note.first_bytes.size());
    if (!written.starts_with(noted.substr(0, written.size()))) return;
    cut_at(static_cast<off_t>(note.begin + kit::whole_records(written, to_.syntax)));
  }

  void cut_at(off_t size) {
    if (file_.status().st_size > size && ::ftruncate(file_.get(), size) != 0) {
      throw_errno("cannot remove a partial record from '" + to_.path + "'");
    }
    ::lseek(file_.get(), 0, SEEK_END);  // standard output may not be in append mode
  }

  /// What must precede records that are added to `size` bytes.
  std::string lead_in(off_t size, Note& note) {
    if (inherited_ || !regular_) return claim_header(to_, note) ? to_.header : "";
    if (size == 0) return to_.header;
    if (!to_.header.empty() && !header_checked_) check_header();
    return file_.read_at(size - 1, 1) == "\n" ? "" : "\n";
  }

  void check_header() {
    const std::string start = file_.read_at(0, (to_.header.size() * 2) + 4096);
    if (!same_columns(first_line(start), first_line(to_.header))) {
      throw Fatal("'" + to_.path + "' has the header '" +
                  std::string(kit::leading_part(first_line(start), 200)) + "', so rows of '" +
                  std::string(first_line(to_.header)) + "' cannot be added to it");
    }
    header_checked_ = true;
  }

  [[nodiscard]] bool write_all(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return false;
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    return true;
  }

  Destination to_;
  bool inherited_;
  Descriptor file_;
  Identity identity_;
  bool regular_ = false;
  bool header_checked_ = false;
  Ledger ledger_;
  std::string beside_;  // the ledger's path, unless it is in the scratch folder
};

}  // namespace

std::unique_ptr<Sink> file_sink(Destination destination, Descriptor inherited) {
  return std::make_unique<FileSink>(std::move(destination), std::move(inherited));
}

}  // namespace gale::file
