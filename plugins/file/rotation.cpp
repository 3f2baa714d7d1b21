#include "rotation.hpp"

#include <filesystem>
#include <map>

#include "sources.hpp"

namespace gale::file {
namespace {

using Files = std::map<std::uint64_t, Found>;  // by inode

Files by_inode(std::vector<Found> files) {
  Files all;
  for (Found& file : files) {
    if (S_ISREG(file.status.st_mode)) all.emplace(file.status.st_ino, std::move(file));
  }
  return all;
}

/// Zero where the file system does not know.
std::pair<std::int64_t, std::uint32_t> born_at(const std::string& path) {
  struct statx facts{};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME, &facts) != 0 || (facts.stx_mask & STATX_BTIME) == 0)
    return {};
  return {facts.stx_btime.tv_sec, facts.stx_btime.tv_nsec};
}

/// What the rotated names of `original` have in common: `log.1` and `log.12`, but not `log.2.gz`.
std::string rotation_style(const std::string& original, const std::string& rotated) {
  const std::string stem = std::filesystem::path(original).stem();
  std::string name = std::filesystem::path(rotated).filename();
  if (!name.starts_with(stem) || name == std::filesystem::path(original).filename()) return {};
  name.erase(0, stem.size());
  std::ranges::replace_if(name, [](char c) { return c >= '0' && c <= '9'; }, '0');
  name.erase(std::ranges::unique(name).begin(), name.end());
  return name;
}

void report_loss(const Bookmark& bookmark, const char* fate, const Task& task) {
  const std::string what = "'" + bookmark.path + "' " + fate + " while it was not being read: ";
  if (bookmark.length > 0) {
    task.log(GALE_WARNING, what + "at least " + std::to_string(bookmark.length) + " unread bytes are lost");
  } else {
    task.log(bookmark.kind == Bookmark::Kind::file ? GALE_WARNING : GALE_INFO,
             what + "whatever was added to it meanwhile is lost");
  }
}

/// The copy that was made of a file, since its bookmark, before it was truncated. Null if there is none.
const Found* copy_of(const Bookmark& bookmark, const Files& folder, const Saved& saved) {
  const Found* oldest = nullptr;
  for (const auto& [inode, file] : folder) {
    if (bookmark.print.size == 0 || rotation_style(bookmark.path, file.path).empty() ||
        modified_at(file.status) < bookmark.modified ||
        (oldest != nullptr && modified_at(file.status) >= modified_at(oldest->status))) {
      continue;
    }
    if (std::ranges::count(saved.bookmarks, inode, &Bookmark::inode) > 0) continue;
    const Descriptor copy(::open(file.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (copy && bookmark.print.fits(copy)) oldest = &file;
  }
  return oldest;
}

/// `known` has the inodes of `all`.
void add_successors(std::vector<Refound>& all, std::set<std::uint64_t>& known) {
  std::map<std::string, std::vector<std::uint64_t>> inodes_by_name;
  std::set<std::string> rotated;
  for (const Refound& file : all) {
    inodes_by_name[file.bookmark.path].push_back(file.found.status.st_ino);
    if (file.found.path != file.bookmark.path) rotated.insert(file.bookmark.path);
  }
  for (const std::string& name : rotated) {
    for (Found& file : rotated_since(name, inodes_by_name[name])) {
      if (known.insert(file.status.st_ino).second)
        all.push_back({std::move(file), {name, Bookmark::Kind::renamed_file}});
    }
  }
}

}  // namespace

std::vector<Found> rotated_since(const std::string& name, const std::vector<std::uint64_t>& known) {
  const Files folder = by_inode(files_in(folder_of(name)));
  std::string youngest;
  for (const std::uint64_t inode : known) {
    const auto file = folder.find(inode);
    if (file != folder.end() && born_at(file->second.path) > born_at(youngest)) youngest = file->second.path;
  }
  const std::string style = rotation_style(name, youngest);
  std::vector<Found> later;
  for (const auto& [inode, file] : folder) {
    if (!style.empty() && rotation_style(name, file.path) == style &&
        born_at(file.path) > born_at(youngest)) {
      later.push_back(file);
    }
  }
  std::ranges::sort(later, {}, [](const Found& file) { return born_at(file.path); });
  return later;
}

std::vector<Refound> refind(const Saved& saved, const std::string& pattern, const Task& task,
                            const std::function<bool(std::uint64_t)>& mine) {
  const Files matching = by_inode(find_files(pattern));
  std::map<std::string, Files> folders;
  std::set<std::uint64_t> known;
  std::vector<Refound> all;
  for (const Bookmark& bookmark : saved.bookmarks) {
    if (!matching.contains(bookmark.inode) && saved.path != pattern) continue;
    const std::string folder = folder_of(bookmark.path);
    if (!folders.contains(folder)) folders[folder] = by_inode(files_in(folder));
    const Files& files = matching.contains(bookmark.inode) ? matching : folders[folder];
    const auto found = files.find(bookmark.inode);
    if (found != files.end() && bookmark.print.fits(open_source(found->second.path))) {
      if (known.insert(bookmark.inode).second) all.push_back({found->second, bookmark});
    } else if (const Found* copy = copy_of(bookmark, folders[folder], saved)) {
      if (known.insert(copy->status.st_ino).second) all.push_back({*copy, bookmark});
    } else if (mine(bookmark.inode)) {
      report_loss(bookmark, found == files.end() ? "was deleted or moved away" : "was truncated or replaced",
                  task);
    }
  }
  if (all.empty() && !saved.bookmarks.empty()) saved.require_path(pattern);
  // Files that had been renamed before are the oldest.
  std::ranges::stable_partition(
      all, [](const Refound& file) { return file.bookmark.kind != Bookmark::Kind::file; });

  add_successors(all, known);
  std::erase_if(all, [&](const Refound& file) { return !mine(file.found.status.st_ino); });
  return all;
}

}  // namespace gale::file
