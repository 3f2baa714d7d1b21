#include "sources.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>

namespace gale::file {
namespace {

/// The first task to look at a glob settles its files for this `gale run`, or a task that started later
/// would read only its own stripes of a newer file.
std::vector<Found> agreed_files(const Context& context, const std::string& pattern) {
  const std::string list =
      std::string(context.facts()["scratch"].text()) + "/files-" + std::string(context.component());
  if (::access(list.c_str(), F_OK) != 0) {
    const std::string draft = list + "." + std::to_string(context.task_index());
    std::ofstream names(draft);
    for (const Found& file : find_files(pattern)) names << file.path << '\0';
    if (!names.flush() || (::link(draft.c_str(), list.c_str()) != 0 && errno != EEXIST)) {
      throw_errno("cannot write '" + list + "'");
    }
  }
  std::vector<Found> files;
  std::ifstream names(list);
  for (Found file; std::getline(names, file.path, '\0');) {
    if (::stat(file.path.c_str(), &file.status) == 0) files.push_back(file);
  }
  return files;
}

std::vector<Found> matching_files(const Context& context, const std::string& pattern) {
  if (named_descriptor(pattern, STDIN_FILENO)) return {{pattern, open_source(pattern).status()}};
  std::vector<Found> files = is_glob(pattern) ? agreed_files(context, pattern) : find_files(pattern);
  std::erase_if(files, [](const Found& file) { return S_ISDIR(file.status.st_mode); });
  for (const Found& file : files) {
    if (::access(file.path.c_str(), R_OK) != 0) throw_errno("cannot read '" + file.path + "'");
  }
  return files;
}

[[noreturn]] void refuse_no_files(const std::string& pattern) {
  if (is_glob(pattern)) throw std::invalid_argument("no file matches '" + pattern + "'");
  if (::access(pattern.c_str(), F_OK) != 0) throw_errno("cannot read '" + pattern + "'");
  const std::string glob = pattern + (pattern.ends_with('/') ? "*" : "/*");
  throw std::invalid_argument("'" + pattern + "' is a folder; to read its files, use '" + glob + "'");
}

/// Why `file` is not the input of the bookmark, or that with more at its end; null if it is.
const char* difference(const Bookmark& bookmark, const Found& file) {
  if (bookmark.kind == Bookmark::Kind::stream) {
    const bool now_a_file = S_ISREG(file.status.st_mode) && !named_descriptor(file.path, STDIN_FILENO);
    return now_a_file ? "was a pipe, and is a file now" : nullptr;
  }
  if (!S_ISREG(file.status.st_mode)) return "was a file, and is not one now";
  if (std::cmp_less(file.status.st_size, bookmark.print.size)) return "is shorter than it was";
  if (file.status.st_ino == bookmark.inode && modified_at(file.status) == bookmark.modified) return nullptr;
  return bookmark.print.fits(open_source(file.path)) ? nullptr : "has been changed or replaced";
}

/// Gives each source its bookmark. Returns those that have no source, by path.
std::map<std::string, Bookmark> hand_out(const Saved& saved, std::vector<Source>& sources) {
  std::map<std::string_view, std::size_t> by_path;
  std::map<std::uint64_t, std::size_t> by_inode;
  for (std::size_t i = 0; i < sources.size(); ++i)
    by_path[sources[i].found.path] = by_inode[sources[i].found.status.st_ino] = i;

  std::map<std::string, Bookmark> gone;
  for (const Bookmark& bookmark : saved.bookmarks) {
    Source* source = nullptr;
    if (const auto named = by_path.find(bookmark.path); named != by_path.end()) {
      source = &sources[named->second];
      if (const char* cause = difference(bookmark, source->found)) {
        throw Mismatch((bookmark.path == "-" ? "standard input " : "'" + bookmark.path + "' ") + cause +
                       ", so reading cannot go on where it stopped");
      }
    } else if (const auto moved = by_inode.find(bookmark.inode); moved != by_inode.end()) {
      if (difference(bookmark, sources[moved->second].found) == nullptr) source = &sources[moved->second];
    }
    if (source != nullptr && !source->bookmark) source->bookmark = bookmark;
    (source != nullptr ? *source->bookmark : gone.try_emplace(bookmark.path, bookmark).first->second)
        .merge(bookmark);
  }
  return gone;
}

}  // namespace

std::vector<Source> find_sources(const Context& context, const Saved& saved) {
  const auto pattern = context.option<std::string>("path");
  std::vector<Source> sources;
  for (Found& file : matching_files(context, pattern)) sources.push_back({std::move(file)});
  const std::map<std::string, Bookmark> gone = hand_out(saved, sources);

  const bool any_known = std::ranges::any_of(sources, [](const Source& s) { return s.bookmark.has_value(); });
  if (!gone.empty() && !any_known) saved.require_path(pattern);
  for (const auto& [path, bookmark] : gone) {
    if (bookmark.is_finished()) continue;
    throw Mismatch("'" + path + "' was read in part, and " +
                   (::access(path.c_str(), F_OK) == 0 ? "`path` no longer matches it" : "is gone"));
  }
  if (!gone.empty() && !any_known && !sources.empty()) {
    throw Mismatch("'" + pattern + "' matches none of the files that the run had read, such as '" +
                   gone.begin()->first + "'");
  }
  if (sources.empty() && gone.empty()) refuse_no_files(pattern);
  return sources;
}

Descriptor open_source(const std::string& path, int access) {
  const auto inherited = named_descriptor(path, STDIN_FILENO);
  Descriptor source(inherited ? ::fcntl(*inherited, F_DUPFD_CLOEXEC, 0)
                              : ::open(path.c_str(), access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (!source) throw_errno("cannot read '" + path + "'");
  return source;
}

}  // namespace gale::file
