#include "file_reader.hpp"

#include <gale/kit/utf8.hpp>

#include "decoders.hpp"

namespace gale::file {
namespace {

Value text_or_bytes(std::string_view bytes) {
  return kit::is_utf8(bytes) ? Value(bytes) : Value::binary(bytes);
}

}  // namespace

FileReader::FileReader(Reading& reading, std::string name, std::unique_ptr<RawBytes> bytes, Share share,
                       Progress earlier)
    : reading_(reading),
      name_(std::move(name)),
      shown_name_(text_or_bytes(name_)),
      slot_(reading.places.open({shown_name_})),
      bytes_(std::move(bytes)),
      lines_(reading.format.syntax == kit::Syntax::csv),
      records_(kit::RecordReader::create(reading.format)),
      dealt_(share),
      earlier_(std::move(earlier)) {}

bool FileReader::emit_next(SpoutOutput& out) {
  kit::Record record;
  if (take(record)) [[likely]] {
    if (record.offset < own_until_ || claim(record)) {
      reach(record);
      emit(out, record);
    }
    return true;
  }
  if (!damage_) return false;
  if (std::exchange(earlier_.damaged_at, damage_->record.offset) != damage_->record.offset) {
    discard(out, damage_->record, damage_->cause);
  }
  damage_.reset();
  return true;
}

bool FileReader::take(kit::Record& record) {
  try {
    return records_->next(lines_, record);
  } catch (const Fatal& error) {
    throw Fatal(name_ + ": " + error.what());
  }
}

/// True if the record is this task's, and not read yet. If not, moves towards one that is.
bool FileReader::claim(const kit::Record& record) {
  if (!head_bytes_ && leave_head(record)) return false;
  const bool grown = last_ && record.offset == last_->offset && record.text.size() > last_->size;
  if (!last_ || record.offset >= last_->offset) reach(record);
  if (record.offset > unread_from_) unread_from_ = earlier_.read.next_unread(share(), record.offset);
  if (record.offset == unread_from_ || (grown && share().owns(record.offset))) {
    if (record.offset == unread_from_) own_until_ = share().stripe_end(record.offset);
    if (std::exchange(new_stretch_, false)) {
      reading_.places.close(slot_);
      slot_ = reading_.places.open({shown_name_, record.offset, record.line, lines_.terminator()});
    }
    return true;
  }
  // Only reading on from a row's start tells whether a line of CSV is within quotes.
  if (unread_from_ > lines_.offset() && head_bytes_ && bytes_.is_plain() &&
      reading_.format.syntax != kit::Syntax::csv) {
    bytes_.seek(unread_from_ - 1);
    lines_.jump_to(unread_from_ - 1);
    jumped_ = new_stretch_ = true;
  }
  return false;
}

/// True if it has gone on to the last mark before what is unread.
bool FileReader::leave_head(const kit::Record& record) {
  unread_from_ = earlier_.read.next_unread(share(), record.offset);
  const auto beyond = earlier_.marks.lower_bound({unread_from_});
  if (beyond != earlier_.marks.begin() && (!last_ || last_->offset < std::prev(beyond)->offset)) {
    last_ = *std::prev(beyond);
  }
  const bool seeks =
      last_ && last_->offset > record.offset && (bytes_.is_plain() || !earlier_.entrances.empty());
  if (seeks && record.flaw == kit::Flaw::too_large) return true;  // the rest of it has yet to pass
  head_bytes_ = bytes_.raw().offset();
  if (!seeks) return false;
  bytes_.seek(last_->offset, earlier_.entrances);
  jumped_ = new_stretch_ = last_->line == 0;
  lines_.restart_at(last_->offset, jumped_ ? record.line + 1 : last_->line);
  return true;
}

void FileReader::emit(SpoutOutput& out, const kit::Record& record) {
  if (record.flaw != kit::Flaw::none) [[unlikely]] {
    discard(out, record, kit::cause_of(record.flaw));
    return;
  }
  Values values;
  try {
    values = records_->parse(record.text);
  } catch (const Reject& problem) {
    discard(out, record, problem.what());
    return;
  }
  if (values.empty()) return;
  if (reading_.metadata) {
    with_metadata_.assign(values.begin(), values.end());
    with_metadata_.push_back(shown_name_);
    with_metadata_.emplace_back(record.offset);
    values = with_metadata_;
  }
  out.with_id(Places::id_of(slot_, record.line)).emit_values(values);
}

void FileReader::discard(SpoutOutput& out, const kit::Record& record, std::string_view cause) const {
  out.discard(Places::id_of(slot_, record.line), text_or_bytes(record.text), cause);
}

FileReader::Fill FileReader::fill() {
  if (lines_.flow() == kit::LineSplitter::Flow::ended) {
    if (!left_to_another_task()) length_ = lines_.offset();
    return Fill::ended;
  }
  try {
    return bytes_.choose_decoders(reading_.encoding) ? read_block() : Fill::dry;
  } catch (const Damaged& damage) {
    const kit::Record unfinished = lines_.break_off();
    if (!left_to_another_task()) {
      damage_ = {unfinished, std::string(damage.what()) + ", so nothing more of this file can be read"};
    }
    return Fill::progress;
  } catch (const CutOff& cut) {
    cut_off(cut.what());
    return Fill::progress;
  } catch (const Mismatch&) {
    throw;
  } catch (const Fatal& error) {
    throw Fatal(name_ + ": " + error.what());
  }
}

/// The first call lets out the records that are whole. The second makes one dead letter of the rest.
void FileReader::cut_off(const char* cause) {
  if (lines_.flow() != kit::LineSplitter::Flow::paused) {
    lines_.pause();
    return;
  }
  kit::Record torn = lines_.break_off();
  if (kit::Record open_row; take(open_row)) {
    open_row.text = {open_row.text.data(), torn.text.data() + torn.text.size()};
    torn = open_row;
    lines_.restart_at(torn.offset, torn.line);
    lines_.end();
  }
  if (!torn.text.empty()) damage_ = {torn, cause};
}

FileReader::Fill FileReader::read_block() {
  if (left_to_another_task()) return Fill::ended;
  Bytes& bytes = bytes_.text();
  if (const std::size_t count = bytes.read(lines_.room()); count > 0) {
    lines_.filled(count);
  } else if (bytes.ended()) {
    lines_.end();
  } else if (lines_.flow() == kit::LineSplitter::Flow::paused) {
    return Fill::dry;
  } else {
    lines_.pause();
  }
  return Fill::progress;
}

Progress FileReader::progress() {
  const bool ended = length_ != Progress::unknown;
  if (!last_ && !ended) return earlier_;
  const std::uint64_t until = std::max({unread_from_, last_ ? last_->offset + 1 : 0, ended ? length_ : 0});
  std::set<Mark> marks;
  if (last_) {
    marks.insert(*last_);
    if (Entrances newer = bytes_.entrances_before(last_->offset); !newer.empty())
      earlier_.entrances = std::move(newer);
  }
  return {earlier_.read.through(share(), until), std::move(marks), earlier_.damaged_at, earlier_.entrances};
}

std::pair<std::uint64_t, std::uint64_t> FileReader::needless() const {
  if (!head_bytes_ || !last_ || (!bytes_.is_plain() && earlier_.entrances.empty())) return {};
  // A CSV header that was found in a trickle is sought in more lines when they are all there.
  constexpr std::uint64_t margin = std::uint64_t{2} << 20U;
  return {*head_bytes_ + margin, bytes_.is_plain() ? last_->offset : earlier_.entrances.front().input};
}

}  // namespace gale::file
