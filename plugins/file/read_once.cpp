#include <fcntl.h>
#include <poll.h>

#include <deque>
#include <stdexcept>

#include "paths.hpp"
#include "schedule.hpp"

namespace gale::file {
namespace {

std::vector<Found> readable_files(const std::string& pattern) {
  std::vector<Found> files = find_files(pattern);
  const bool folders =
      std::erase_if(files, [](const Found& file) { return S_ISDIR(file.status.st_mode); }) > 0;
  if (files.empty() && is_glob(pattern)) throw std::invalid_argument("no file matches '" + pattern + "'");
  if (files.empty() && folders) {
    const std::string glob = pattern + (pattern.ends_with('/') ? "*" : "/*");
    throw std::invalid_argument("'" + pattern + "' is a folder; to read its files, use '" + glob + "'");
  }
  if (files.empty()) files.push_back({pattern});  // to say why below
  for (const Found& file : files) {
    if (::access(file.path.c_str(), R_OK) != 0) throw_errno("cannot read '" + file.path + "'");
  }
  return files;
}

/// A plan cannot tell that a path is a named pipe, so Gale restarts this task as if it could rewind.
void refuse_second_reading(const Context& context, const Found& pipe) {
  if (context.facts()["guarantee"].text() == "at-most-once") return;
  const std::string mark = std::string(context.facts()["scratch"].text()) + "/pipe-" +
                           std::to_string(context.task_id()) + "-" + std::to_string(pipe.status.st_ino);
  if (::mkdir(mark.c_str(), S_IRWXU) != 0 && errno == EEXIST) {
    throw Fatal("input was lost with a worker, and the pipe '" + pipe.path + "' can be read only once");
  }
}

class ReadOnce final : public Schedule {
 public:
  ReadOnce(const Context& context, Reading& reading)
      : task_(context.task()), reading_(reading), follow_(context.option<bool>("follow")) {
    const auto path = context.option<std::string>("path");
    if (const auto fd = named_descriptor(path, STDIN_FILENO)) {
      if (context.task_index() == 0) open_stream(path, ::fcntl(*fd, F_DUPFD_CLOEXEC, 0));
      return;
    }
    for (Found& file : readable_files(path)) {
      const Share share =
          Share::of(std::hash<std::string>{}(file.path), context.task_index(), context.task_count());
      if (share.rank == 0 && S_ISFIFO(file.status.st_mode)) refuse_second_reading(context, file);
      const bool regular = S_ISREG(file.status.st_mode);
      if (share.rank == 0 || (regular && std::cmp_less(share.next_own(0), file.status.st_size))) {
        waiting_.emplace_back(std::move(file), share);
      }
    }
  }
  ~ReadOnce() override { ReadOnce::stop(); }

  Turn take_turn() override {
    stop();
    if (!reader_ && waiting_.empty()) return {Next::finished};
    if (!reader_) open_next();
    const FileReader::Fill fill = reader_->fill();
    if (fill == FileReader::Fill::ended) reader_.reset();
    if (fill != FileReader::Fill::dry) return {Next::more, reader_.get()};
    task_.watch(reader_->descriptor().get(), POLLIN);
    watching_ = true;
    return {Next::waiting};
  }

  void stop() override {
    if (std::exchange(watching_, false)) task_.unwatch(reader_->descriptor().get());
  }

 private:
  void open_next() {
    const auto [file, share] = std::move(waiting_.front());
    waiting_.pop_front();
    // A named pipe that its reader also holds open for writing outlasts each of its writers.
    const int access = follow_ && S_ISFIFO(file.status.st_mode) ? O_RDWR : O_RDONLY;
    const int fd = ::open(file.path.c_str(), access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd >= 0 && S_ISREG(file.status.st_mode)) {
      reader_ =
          std::make_unique<FileReader>(reading_, file.path, Descriptor(fd), FileReader::Kind::file, share);
    } else {
      open_stream(file.path, fd);
    }
  }

  void open_stream(const std::string& path, int fd) {
    if (fd < 0) throw_errno("cannot read '" + path + "'");
    reader_ = std::make_unique<FileReader>(reading_, path, Descriptor(fd), FileReader::Kind::stream);
  }

  Task task_;
  Reading& reading_;
  bool follow_;
  std::deque<std::pair<Found, Share>> waiting_;
  std::unique_ptr<FileReader> reader_;
  bool watching_ = false;
};

}  // namespace

std::unique_ptr<Schedule> read_once(const Context& context, Reading& reading) {
  return std::make_unique<ReadOnce>(context, reading);
}

}  // namespace gale::file
