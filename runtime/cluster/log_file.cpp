#include "cluster/log_file.hpp"

#include <fcntl.h>

namespace gale::cluster {

LogFile::LogFile(const os::Path& path) : path_(path) {
  os::make_private_directory(path.parent_path());
  file_ = os::open_file(path, O_RDWR | O_CREAT);
}

std::uint64_t LogFile::size() const {
  return os::check(::lseek(file_.get(), 0, SEEK_END), "cannot read " + path_);
}
std::uint64_t LogFile::start() const { return std::max(size(), kept_bytes) - kept_bytes; }

std::string LogFile::read(std::uint64_t offset, std::size_t most) const {
  std::string bytes(most, '\0');
  bytes.resize(os::check(::pread(file_.get(), bytes.data(), most, static_cast<off_t>(offset)),
                         "cannot read " + path_));
  return bytes;
}

void LogFile::write(std::uint64_t offset, std::string_view bytes) const {
  os::check(::lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET), "cannot write " + path_);
  os::write_all(file_.get(), bytes, "cannot write " + path_);
}

void LogFile::trim() const {
  if (const auto old = static_cast<off_t>(start()); old > 0)
    os::check(::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, old),
              "cannot trim " + path_);
}

void append_to_log(const os::Path& path, gale_level level, std::string_view text) {
  try {
    os::make_private_directory(path.parent_path());
    os::write_all(os::open_file(path, O_WRONLY | O_CREAT | O_APPEND).get(), log::line(level, text),
                  "cannot write " + path.string());
  } catch (const std::system_error& error) {
    log::warning("{}", error.what());
  }
}

}  // namespace gale::cluster
