#include "file_reader.hpp"

#include <gale/kit/utf8.hpp>

#include "decoders.hpp"

namespace gale::file {
namespace {

Value text_or_bytes(std::string_view bytes) {
  return kit::is_utf8(bytes) ? Value(bytes) : Value::binary(bytes);
}

}  // namespace

FileReader::FileReader(Reading& reading, std::string name, Descriptor file, Kind kind, Share share)
    : reading_(reading),
      name_(std::move(name)),
      shown_name_(text_or_bytes(name_)),
      slot_(reading.places.open(shown_name_)),
      file_(std::move(file)),
      lines_(reading.format.syntax == kit::Syntax::csv),
      records_(kit::RecordReader::create(reading.format)),
      share_(share) {
  if (kind == Kind::stream) {
    layers_.push_back(std::make_unique<StreamBytes>(file_));
  } else {
    auto bytes = std::make_unique<FileBytes>(file_, kind == Kind::followed_file);
    file_bytes_ = bytes.get();
    layers_.push_back(std::move(bytes));
  }
}

bool FileReader::emit_next(SpoutOutput& out) {
  kit::Record record;
  if (take(record)) [[likely]] {
    if (record.offset < own_until_ || claim(record.offset)) emit(out, record);
    return true;
  }
  if (!damage_) return false;
  discard(out, damage_->record, damage_->cause);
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

/// True if the record at `offset` is this task's. If not, moves towards one that is.
bool FileReader::claim(std::uint64_t offset) {
  const std::uint64_t own = share_.next_own(offset);
  if (own == offset) {
    own_until_ = share_.stripe_end(offset);
    return true;
  }
  // Only reading from the start tells whether a line of CSV is within quotes.
  if (reading_.format.syntax != kit::Syntax::csv) {
    file_bytes_->seek(own - 1);
    lines_.jump_to(own - 1);
    jumped_ = true;
  }
  return false;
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
  out.with_id(id_of(record)).emit_values(values);
}

void FileReader::discard(SpoutOutput& out, const kit::Record& record, std::string_view cause) {
  out.discard(id_of(record), text_or_bytes(record.text), cause);
}

Id FileReader::id_of(const kit::Record& record) {
  return jumped_ ? reading_.places.at_offset(slot_, record.offset)
                 : reading_.places.at_line(slot_, record.line);
}

FileReader::Fill FileReader::fill() {
  if (lines_.flow() == kit::LineSplitter::Flow::ended) return Fill::ended;
  try {
    return stage_ == Stage::text || choose_decoders() ? read_block() : Fill::dry;
  } catch (const Damaged& damage) {
    damage_ = {lines_.break_off(), std::string(damage.what()) + ", so nothing more of this file can be read"};
    return Fill::progress;
  } catch (const Fatal& error) {
    throw Fatal(name_ + ": " + error.what());
  }
}

FileReader::Fill FileReader::read_block() {
  if (left_to_another_task()) return Fill::ended;
  Bytes& bytes = *layers_.back();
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

/// False until enough bytes have come to tell.
bool FileReader::choose_decoders() {
  using namespace std::string_view_literals;
  if (stage_ == Stage::compression) {
    const Bytes::Match gzip = layers_.back()->starts_with("\x1F\x8B");
    if (gzip == Bytes::Match::too_early) return false;
    if (gzip == Bytes::Match::yes) decode_with(gunzip(*layers_.back()));
    if (left_to_another_task()) return true;
    stage_ = Stage::encoding;
  }
  static constexpr std::array<std::pair<std::string_view, const char*>, 5> marks{{
      {kit::byte_order_mark, "UTF-8"},
      {"\xFF\xFE\0\0"sv, "UTF-32LE"},
      {"\0\0\xFE\xFF"sv, "UTF-32BE"},
      {"\xFF\xFE", "UTF-16LE"},
      {"\xFE\xFF", "UTF-16BE"},
  }};
  std::string encoding = reading_.encoding;
  for (const auto& [mark, marked] : marks) {
    const Bytes::Match match = layers_.back()->starts_with(mark);
    if (match == Bytes::Match::too_early) return false;
    if (match == Bytes::Match::no) continue;
    encoding = marked;
    break;
  }
  if (!names_utf8(encoding)) decode_with(to_utf8(*layers_.back(), encoding));
  stage_ = Stage::text;
  return true;
}

void FileReader::decode_with(std::unique_ptr<Bytes> decoder) {
  layers_.push_back(std::move(decoder));
  own_until_ = -1;
}

}  // namespace gale::file
