#include "saved.hpp"

#include <cctype>

#include "decoders.hpp"

namespace gale::file {
namespace {

std::string spelled_alike(std::string encoding) {
  for (char& letter : encoding) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return names_utf8(encoding) ? "UTF-8" : encoding;
}

}  // namespace

PositionFormat::PositionFormat(const Context& context, bool follows)
    : path_(context.option<std::string>("path")),
      meaning_(
          Data::map({{"format", context.option<std::string>("format") == "csv" ? "csv" : "lines or jsonl"},
                     {"encoding", spelled_alike(context.option<std::string>("encoding"))},
                     {"follow", follows ? "true" : "false"}})) {}

Saved PositionFormat::read(const std::vector<Data>& positions) const {
  Saved saved;
  for (const Data& position : positions) {
    if (position.is_null()) continue;
    saved.path = position["path"].text();
    for (const Value& bookmark : position["inputs"].items())
      saved.bookmarks.push_back(Bookmark::from(bookmark));
    for (const std::string option : {"format", "encoding", "follow"}) {
      const Value before = position["options"][option];
      if (before == meaning_[option]) continue;
      throw Mismatch("'" + saved.bookmarks.back().path + "' was read in part with `" + option + "` set to " +
                     std::string(before.text()) + ", and it is " + std::string(meaning_[option].text()) +
                     " now");
    }
  }
  return saved;
}

Data PositionFormat::write(std::vector<Data> bookmarks) const {
  if (bookmarks.empty()) return {};
  return Data::map({{"path", path_}, {"options", meaning_}, {"inputs", Data::list(std::move(bookmarks))}});
}

}  // namespace gale::file
