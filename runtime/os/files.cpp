#include "os/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

namespace gale::os {
namespace {

void sync_parent(const Path& path) {
  const Path parent = std::filesystem::absolute(path).parent_path();
  check(::fsync(open_file(parent, O_RDONLY | O_DIRECTORY).get()), "cannot sync " + parent.string());
}

Descriptor write_new(const Path& path, std::initializer_list<std::string_view> pieces) {
  Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
  for (const std::string_view bytes : pieces) write_all(file.get(), bytes, "cannot write " + path.string());
  return file;
}

}  // namespace

Descriptor open_file(const Path& path, int flags) {
  return Descriptor(check(::open(path.c_str(), flags | O_CLOEXEC, 0600), "cannot open " + path.string()));
}

std::string read_file(const Path& path, std::size_t limit) {
  const Descriptor file = open_file(path, O_RDONLY);
  std::string bytes;
  struct stat status{};
  if (::fstat(file.get(), &status) == 0) bytes.reserve(std::min<std::size_t>(status.st_size, limit));
  std::array<char, 65536> block{};
  while (bytes.size() < limit) {
    const std::size_t wanted = std::min(block.size(), limit - bytes.size());
    const auto got =
        check(TEMP_FAILURE_RETRY(::read(file.get(), block.data(), wanted)), "cannot read " + path.string());
    if (got == 0) break;
    bytes.append(block.data(), got);
  }
  return bytes;
}

void write_all(int fd, std::string_view bytes, const std::string& what) {
  while (!bytes.empty()) {
    bytes.remove_prefix(check(TEMP_FAILURE_RETRY(::write(fd, bytes.data(), bytes.size())), what));
  }
}

void write_file(const Path& path, std::string_view bytes) { write_new(path, {bytes}); }

void write_file_durably(const Path& path, std::initializer_list<std::string_view> pieces) {
  const Path draft = path.string() + ".tmp";
  try {
    check(::fsync(write_new(draft, pieces).get()), "cannot sync " + draft.string());
  } catch (const std::system_error&) {
    ::unlink(draft.c_str());  // It may be what fills the disk.
    throw;
  }
  move_durably(draft, path);
}

void move_durably(const Path& from, const Path& to) {
  check(::rename(from.c_str(), to.c_str()), "cannot replace " + to.string());
  sync_parent(to);
}

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error))
    names.push_back(entry.path().filename());
  if (error && error != std::errc::no_such_file_or_directory)
    throw std::system_error(error, "cannot read " + folder.string());
  std::ranges::sort(names);
  return names;
}

void make_private_directory(const Path& path) {
  if (path.empty() || std::filesystem::is_directory(path)) return;
  make_private_directory(path.parent_path());
  const int made = ::mkdir(path.c_str(), 0700);
  if (made < 0 && errno == EEXIST && std::filesystem::is_directory(path)) return;
  check(made, "cannot create the folder " + path.string());
  sync_parent(path);
}

std::optional<Descriptor> try_lock(const Path& path) {
  Descriptor file = open_file(path, O_RDWR | O_CREAT);
  const int locked = ::flock(file.get(), LOCK_EX | LOCK_NB);
  if (locked < 0 && errno == EWOULDBLOCK) return std::nullopt;
  check(locked, "cannot lock " + path.string());
  return file;
}

void reserve_standard_streams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0)
      check(::open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY), "cannot open /dev/null");
  }
}

Path program_directory() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace gale::os
