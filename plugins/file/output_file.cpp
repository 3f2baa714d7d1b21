#include "output_file.hpp"

#include <filesystem>
#include <gale/kit/csv_row.hpp>
#include <gale/kit/line_splitter.hpp>
#include <gale/kit/record_writer.hpp>
#include <gale/kit/utf8.hpp>

#include "paths.hpp"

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

}  // namespace

OutputFile::~OutputFile() {
  if (beside_.empty() || ::flock(file_.get(), LOCK_EX) != 0) return;
  // Another writer's torn record is repaired by whoever comes next, and they need the note.
  if (ledger_.read().end == 0 && !ledger_.was_removed()) ::unlink(beside_.c_str());
}

Lock OutputFile::lock() {
  if (!ledger_.descriptor() || was_moved()) open();
  Lock lock(inherited_ || !regular_ ? ledger_.descriptor() : file_, Lock::Wait::yes);
  if (!beside_.empty() && ledger_.was_removed()) open_ledger();
  return lock;
}

void OutputFile::begin(std::string_view records) {
  Note note = ledger_.read();
  if (regular_) repair(note);
  before_ = {.begin = file_.size(), .header = note.header};
  const std::string lead = lead_in(before_.begin, note);
  note = {.header = note.header};
  if (regular_) {
    note.inode = identity_.second;
    note.begin = before_.begin;
    note.end = note.begin + lead.size() + records.size();
    const std::size_t from_lead = lead.copy(note.first_bytes.data(), note.first_bytes.size());
    records.copy(note.first_bytes.data() + from_lead, note.first_bytes.size() - from_lead);
  }
  ledger_.write(note);
  if (file_.write(lead)) return;
  abandon();
  throw_errno("cannot write to '" + to_.path + "'");
}

void OutputFile::abandon() {
  const int error = errno;
  if (regular_) cut_at(before_.begin);
  ledger_.write({.header = before_.header});
  errno = error;
}

/// As by logrotate: then a new file takes the name.
bool OutputFile::was_moved() const {
  Status status{};
  return !inherited_ && (::stat(to_.path.c_str(), &status) != 0 || identity_of(status) != identity_);
}

void OutputFile::open() {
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
  if (regular_ && !inherited_ && status.st_size == 0) sync_folder(folder_of(to_.path));
  open_ledger();
}

void OutputFile::open_ledger() {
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

/// Removes the unfinished record, if any, that a killed writer left at the end.
void OutputFile::repair(const Note& note) {
  if (note.end == 0 || note.inode != identity_.second) return;
  const std::uint64_t size = file_.size();
  if (size <= note.begin || size >= note.end) return;
  const Descriptor readable(::open(file_.alias().c_str(), O_RDONLY | O_CLOEXEC));
  const std::string written = readable.read_at(note.begin, size - note.begin);
  if (written.size() != size - note.begin) throw_errno("cannot read back '" + to_.path + "'");
  // Since the kill, someone may have put other content in the file.
  const std::string_view noted(note.first_bytes.data(), note.first_bytes.size());
  if (!written.starts_with(noted.substr(0, written.size()))) return;
  cut_at(note.begin + kit::whole_records(written, to_.syntax));
}

void OutputFile::cut_at(std::uint64_t size) {
  if (file_.size() > size && ::ftruncate(file_.get(), static_cast<off_t>(size)) != 0) {
    throw_errno("cannot remove a partial record from '" + to_.path + "'");
  }
  ::lseek(file_.get(), 0, SEEK_END);  // standard output may not be in append mode
}

/// What must precede records that are added to `size` bytes.
std::string OutputFile::lead_in(std::uint64_t size, Note& note) {
  if (inherited_ || !regular_) {
    if (!claim_header(to_, note)) return {};
    return regular_ && same_columns(present_header(), first_line(to_.header)) ? "" : to_.header;
  }
  if (size == 0) return to_.header;
  if (!to_.header.empty() && !header_checked_) {
    if (const std::string present = present_header(); !same_columns(present, first_line(to_.header))) {
      throw Fatal("'" + to_.path + "' has the header '" + std::string(kit::leading_part(present, 200)) +
                  "', so rows of '" + std::string(first_line(to_.header)) + "' cannot be added to it");
    }
    header_checked_ = true;
  }
  return file_.read_at(size - 1, 1) == "\n" ? "" : "\n";
}

std::string OutputFile::present_header() const {
  const Descriptor readable(::open(file_.alias().c_str(), O_RDONLY | O_CLOEXEC));
  return std::string(first_line(readable.read_at(0, (to_.header.size() * 2) + 4096)));
}

}  // namespace gale::file
