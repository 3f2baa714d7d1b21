#include "text_bytes.hpp"

#include <gale/kit/utf8.hpp>

namespace gale::file {

bool TextBytes::choose_decoders(const std::string& encoding) {
  using namespace std::string_view_literals;
  if (stage_ == Stage::text) return true;
  if (stage_ == Stage::compression) {
    const Bytes::Match gzip = text().starts_with("\x1F\x8B");
    if (gzip == Bytes::Match::too_early) return false;
    if (gzip == Bytes::Match::yes) decoders_.push_back(gunzip(text()));
    stage_ = Stage::encoding;
  }
  static constexpr std::array<std::pair<std::string_view, const char*>, 5> marks{{
      {kit::byte_order_mark, "UTF-8"},
      {"\xFF\xFE\0\0"sv, "UTF-32LE"},
      {"\0\0\xFE\xFF"sv, "UTF-32BE"},
      {"\xFF\xFE", "UTF-16LE"},
      {"\xFE\xFF", "UTF-16BE"},
  }};
  std::string chosen = encoding;
  for (const auto& [mark, marked] : marks) {
    const Bytes::Match match = text().starts_with(mark);
    if (match == Bytes::Match::too_early) return false;
    if (match == Bytes::Match::no) continue;
    chosen = marked;
    break;
  }
  if (!names_utf8(chosen)) decoders_.push_back(to_utf8(text(), chosen));
  stage_ = Stage::text;
  return true;
}

Entrances TextBytes::entrances_before(std::uint64_t offset) const {
  Entrances all(decoders_.size());
  for (std::size_t i = all.size(); i-- > 0;) {
    const Entrance* entrance = decoders_[i]->entrance_before(offset);
    if (entrance == nullptr) return {};
    all[i] = *entrance;
    offset = entrance->input;
  }
  return all;
}

void TextBytes::seek(std::uint64_t offset, const Entrances& entrances) {
  for (std::size_t i = decoders_.size(); i-- > 0;) {
    decoders_[i]->enter(entrances.at(i), offset);
    offset = entrances[i].input;
  }
  raw_->seek(offset);
}

}  // namespace gale::file
