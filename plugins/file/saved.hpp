// A task's whole position: its bookmarks, and the options without which they mean nothing.
#pragma once

#include <gale/context.hpp>
#include <vector>

#include "bookmark.hpp"

namespace gale::file {

/// What all earlier tasks saved.
struct Saved {
  std::string path;  ///< The option, as it was.
  std::vector<Bookmark> bookmarks;

  /// For when none of the files is found. Throws Mismatch if the option has changed.
  void require_path(const std::string& now) const {
    if (now != path) throw Mismatch("the run was reading '" + path + "', and `path` is '" + now + "' now");
  }
};

class PositionFormat {
 public:
  PositionFormat(const Context& context, bool follows);

  /// Throws Mismatch if the positions were saved under options that give offsets another meaning.
  [[nodiscard]] Saved read(const std::vector<Data>& positions) const;
  [[nodiscard]] Data write(std::vector<Data> bookmarks) const;

 private:
  Data path_;
  Data meaning_;
};

}  // namespace gale::file
