#include <algorithm>
#include <gale/kit/line_splitter.hpp>
#include <gale/kit/utf8.hpp>

namespace gale::kit {
namespace {

/// Large enough to make system calls rare, and small enough to stay in the processor's cache.
constexpr std::size_t read_bytes = std::size_t{128} << 10U;
/// Small files, of which a task may follow thousands, get small buffers.
constexpr std::size_t first_read_bytes = std::size_t{4} << 10U;

}  // namespace

const char* cause_of(Flaw flaw) {
  switch (flaw) {
    case Flaw::not_utf8: return "the text is not valid UTF-8, or not in the encoding that `encoding` names";
    case Flaw::too_large: return "the record is larger than the limit of 16 MiB; only its start is kept";
    case Flaw::bad_quotes: return "a quote is not closed, or text follows a closing quote";
    default: return "";
  }
}

std::string_view leading_part(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return text;
  const auto continues = [](unsigned char byte) { return (byte & 0xC0U) == 0x80; };
  std::size_t size = limit;
  while (size > 0 && size + 3 > limit && continues(text[size])) --size;
  return text.substr(0, size);
}

std::span<char> LineSplitter::room() {
  if (const std::size_t used = std::min(begin_, held_); used > 0) {
    std::memmove(buffer_.data(), buffer_.data() + used, end_ - used);
    base_ += used;
    begin_ -= used;
    scanned_ -= used;
    end_ -= used;
    if (held_ != nothing) held_ -= used;
  }
  const std::size_t wanted = std::clamp<std::uint64_t>(base_ + end_, first_read_bytes, read_bytes);
  if (buffer_.size() < end_ + wanted) buffer_.resize(end_ + wanted);
  return std::span(buffer_).subspan(end_, wanted);
}

void LineSplitter::filled(std::size_t count) {
  const std::size_t fresh = end_;
  end_ += count;
  flow_ = Flow::flowing;
  if (ending_unknown_) learn_ending(fresh);
  if (skipping_) skip_to_ending();
  validate(fresh);
}

void LineSplitter::learn_ending(std::size_t fresh) {
  const std::size_t from = fresh - std::min<std::size_t>(fresh, 1);
  const std::string_view text(buffer_.data() + from, end_ - from);
  const std::size_t first = text.find_first_of("\r\n");
  const std::size_t after = text.find_first_not_of('\r', first);
  if (after == std::string_view::npos) return;
  ending_unknown_ = false;
  if (text[after] == '\n') return;
  terminator_ = '\r';
  scanned_ = begin_;
}

/// Called when no ending was found. True if the text turns out to have lone CRs for endings.
bool LineSplitter::adopt_cr() {
  constexpr std::size_t sample = std::size_t{1} << 20U;
  if (line_ > 0 || terminator_ == '\r' || (flow_ != Flow::ended && rest().size() < sample)) return false;
  if (rest().substr(0, sample).find('\r') == std::string_view::npos) return false;
  terminator_ = '\r';
  ending_unknown_ = false;
  scanned_ = begin_;
  validate(begin_);
  return true;
}

void LineSplitter::skip_to_ending() {
  const std::size_t found = rest().find(terminator_);
  skipping_ = found == std::string_view::npos;
  begin_ = scanned_ = skipping_ ? end_ : begin_ + found + 1;
  validated_ = base_ + begin_;
}

/// Checks all the new whole lines at once.
void LineSplitter::validate(std::size_t fresh) {
  const std::size_t from = validated_ - base_;
  // A CR is known as an ending only once the byte behind it has come.
  const std::size_t sought = terminator_ == '\r' && line_ == 0 ? from : std::max(fresh, from);
  const auto* last = static_cast<const char*>(memrchr(buffer_.data() + sought, terminator_, end_ - sought));
  if (last == nullptr) return;
  const std::string_view lines(buffer_.data() + from, last + 1);
  validated_ += lines.size();
  if (!is_utf8(lines)) suspect_until_ = validated_;
}

void LineSplitter::inspect(Record& line) {
  if (line.offset == 0 && line.text.starts_with(byte_order_mark))
    line.text.remove_prefix(byte_order_mark.size());
  if (line.text.size() > max_record_bytes) {
    line.text = leading_part(line.text);
    line.flaw = Flaw::too_large;
  } else if (!is_utf8(line.text)) {
    line.flaw = Flaw::not_utf8;
  }
}

bool LineSplitter::next_unterminated(Record& line) {
  if (adopt_cr()) return next(line);
  scanned_ = end_;
  const bool too_large = rest().size() > max_record_bytes + byte_order_mark.size() + 1;
  const bool last = flow_ == Flow::ended && !rest().empty() && (line_ > 0 || rest() != byte_order_mark);
  if (!too_large && !last) return false;
  suspect_until_ = validated_ = base_ + end_;
  take(line, end_, end_);
  skipping_ = too_large;
  return true;
}

Record LineSplitter::break_off() {
  const Record unfinished{rest(), {}, base_ + begin_, line_ + 1};
  end_ = scanned_ = begin_;
  end();
  return unfinished;
}

void LineSplitter::jump_to(std::uint64_t offset) {
  begin_ = scanned_ = end_ = 0;
  base_ = validated_ = offset;
  skipping_ = true;
  flow_ = Flow::flowing;
}

void LineSplitter::restart_at(std::uint64_t offset, std::uint64_t line) {
  jump_to(offset);
  skipping_ = false;
  line_ = line - 1;
}

void LineSplitter::hold(const Record& line) {
  held_ = line.offset - base_;
  held_line_ = line.line;
}

std::string_view LineSplitter::held_through(const Record& last) const {
  return {buffer_.data() + held_, last.text.data() + last.text.size()};
}

void LineSplitter::rewind() {
  begin_ = scanned_ = held_;
  line_ = held_line_ - 1;
  skipping_ = false;
  release();
}

}  // namespace gale::kit
