#include "cluster/package.hpp"

#include <absl/strings/str_split.h>
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/error.hpp"
#include "cluster/plan_check.hpp"
#include "control/messages.hpp"
#include "topology/spelling.hpp"

namespace gale::cluster {
namespace {

namespace fs = std::filesystem;

constexpr const char* plan_file = "plan.json";
constexpr std::size_t most_entries = 100'000;
/// What tar adds to an entry, at the least.
constexpr std::size_t header_bytes = 512;

void for_each_plugin(topology::Plan& plan, const std::function<void(std::string& file)>& visit) {
  for (topology::ComponentPlan& component : plan.components) visit(component.plugin.file);
  for (topology::Edge& edge : plan.edges) {
    if (edge.grouping == topology::GroupingType::custom) visit(edge.custom.file);
  }
}

void check_size(std::size_t bytes, std::size_t entries) {
  if (bytes > max_package_bytes) throw UsageError("the package is past the limit of 1 GiB");
  if (entries > most_entries) throw UsageError("the package is past the limit of {} files", most_entries);
}

class TarWriter {
 public:
  explicit TarWriter(std::size_t expected) {
    bytes_.reserve(expected + expected / 16);
    archive_write_set_format_gnutar(tar_.get());
    archive_write_set_bytes_per_block(tar_.get(), 0);
    const auto append = [](archive* /*tar*/, void* bytes, const void* more, std::size_t size) {
      static_cast<std::string*>(bytes)->append(static_cast<const char*>(more), size);
      return static_cast<la_ssize_t>(size);
    };
    archive_write_open(tar_.get(), &bytes_, nullptr, append, nullptr);
  }

  void add(const std::string& name, mode_t mode, std::string_view content) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_copy_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), mode);
    archive_entry_set_size(entry.get(), std::ssize(content));
    if (archive_write_header(tar_.get(), entry.get()) != ARCHIVE_OK ||
        archive_write_data(tar_.get(), content.data(), content.size()) < 0)
      throw UsageError("cannot pack {}: {}", name, archive_error_string(tar_.get()));
  }

  std::string finish() {
    archive_write_close(tar_.get());
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  std::unique_ptr<archive, decltype(&archive_write_free)> tar_{archive_write_new(), archive_write_free};
};

struct Entry {
  std::string name;
  bool is_folder = false;
  bool is_program = false;
  std::string_view content;
};

/// With no "./" before it, nor a slash after it. Empty for the top folder.
std::string clean_name(std::string_view given) {
  const std::string shown = topology::presentable(topology::quote(given));
  fs::path name;
  for (const std::string& part : Names(absl::StrSplit(std::string(given), '/', absl::SkipEmpty()))) {
    if (part == ".." || given.starts_with('/'))
      throw UsageError("the package's {} leads out of its folder", shown);
    if (part != ".") name /= part;
  }
  return name;
}

void for_each_entry(std::string_view package, const std::function<void(const Entry&)>& visit) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> tar(archive_read_new(), archive_read_free);
  const auto must = [&](int result) {
    const char* const cause = archive_error_string(tar.get());
    if (result < ARCHIVE_WARN || result == ARCHIVE_RETRY)
      throw UsageError("the package is no whole tar file: {}", cause != nullptr ? cause : "it ends early");
    return result;
  };
  check_size(package.size(), 0);
  archive_read_support_format_tar(tar.get());
  must(archive_read_open_memory(tar.get(), package.data(), package.size()));
  std::size_t entries = 0;
  for (archive_entry* header = nullptr; must(archive_read_next_header(tar.get(), &header)) != ARCHIVE_EOF;) {
    check_size(0, ++entries);
    const char* const name = archive_entry_pathname(header);
    Entry entry{clean_name(name != nullptr ? name : ""), archive_entry_filetype(header) == AE_IFDIR,
                (archive_entry_perm(header) & S_IXUSR) != 0};
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    must(archive_read_data_block(tar.get(), &block, &size, &offset));
    // All of it is in memory, so only a file with holes or one that is cut short has a second block.
    const bool is_plain = archive_entry_filetype(header) == AE_IFREG &&
                          archive_entry_hardlink(header) == nullptr &&
                          std::cmp_equal(size, archive_entry_size(header));
    if (!entry.is_folder && !is_plain)
      throw UsageError("the package's {} is neither a folder nor a whole, regular file",
                       topology::presentable(topology::quote(entry.name)));
    entry.content = {static_cast<const char*>(block), size};
    visit(entry);
  }
}

/// Where each entry's content is, by its name. Returns about the size of the whole.
std::size_t gather(topology::Plan& plan, std::map<std::string, fs::path>& sources) {
  std::size_t bytes = 0;
  const auto add = [&](const std::string& name, const fs::path& source) {
    if (!fs::is_directory(source) && !fs::is_regular_file(source))
      throw UsageError("cannot pack {}: it is neither a folder nor a regular file", source.string());
    sources.emplace(name, source);
    bytes += 2 * header_bytes + (fs::is_directory(source) ? 0 : fs::file_size(source));
    check_size(bytes, sources.size());
  };
  std::map<std::string, std::string> plugins;
  for_each_plugin(plan, [&](std::string& file) {
    const auto [known, is_new] = plugins.try_emplace(
        file, fmt::format("plugins/{}-{}", plugins.size(), fs::path(file).filename().string()));
    if (is_new) add(known->second, file);
    file = known->second;
  });
  const fs::path beside = std::exchange(plan.directory, "");
  if (!fs::is_directory(beside / "resources")) return bytes;
  add("resources", beside / "resources");
  for (const auto& entry : fs::recursive_directory_iterator(beside / "resources",
                                                            fs::directory_options::follow_directory_symlink))
    add(entry.path().lexically_relative(beside), entry);
  return bytes;
}

}  // namespace

std::string pack(topology::Plan plan) try {
  std::map<std::string, fs::path> sources;
  TarWriter tar(gather(plan, sources));
  tar.add(plan_file, AE_IFREG | 0600, control::encode(plan));
  for (const auto& [name, source] : sources) {
    const bool is_program = (fs::status(source).permissions() & fs::perms::owner_exec) != fs::perms::none;
    if (fs::is_directory(source))
      tar.add(name, AE_IFDIR | 0700, "");
    else
      tar.add(name, AE_IFREG | (is_program ? 0700 : 0600), os::read_file(source, max_package_bytes));
  }
  std::string package = tar.finish();
  check_size(package.size(), 0);
  return package;
} catch (const std::system_error& error) {
  throw UsageError("{}", error.what());
}

topology::Plan plan_in(std::string_view package) {
  std::map<std::string, std::string_view> files;
  for_each_entry(package, [&](const Entry& entry) {
    if (!entry.is_folder && !files.emplace(entry.name, entry.content).second)
      throw UsageError("the package has {} twice", topology::presentable(topology::quote(entry.name)));
  });
  if (!files.contains(plan_file))
    throw UsageError("the package has no {}; make one with 'gale submit --pack'", plan_file);
  topology::Plan plan;
  try {
    plan = control::decode<topology::Plan>(files.at(plan_file));
  } catch (const std::exception&) {  // Its text could quote an option.
    throw UsageError("the package's {} is damaged, or from a newer version of Gale", plan_file);
  }
  check_plan(plan);
  for_each_plugin(plan, [&](const std::string& file) {
    if (!files.contains(file))
      throw UsageError("the package lacks its plugin {}", topology::presentable(topology::quote(file)));
  });
  return plan;
}

void unpack(std::string_view package, const os::Path& folder) {
  const fs::path draft = folder.string() + ".tmp";
  fs::remove_all(draft);
  fs::create_directories(draft);
  for_each_entry(package, [&](const Entry& entry) {
    const fs::path path = draft / entry.name;
    fs::create_directories(entry.is_folder ? path : path.parent_path());
    if (entry.is_folder) return;
    os::write_file(path, entry.content);
    if (entry.is_program) fs::permissions(path, fs::perms::owner_all);
  });
  fs::rename(draft, folder);
}

topology::Plan plan_at(const os::Path& folder) {
  auto plan = control::decode<topology::Plan>(os::read_file(folder / plan_file));
  plan.directory = folder;
  for_each_plugin(plan, [&](std::string& file) { file = folder / file; });
  return plan;
}

}  // namespace gale::cluster
