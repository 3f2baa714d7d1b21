#include <fcntl.h>
#include <poll.h>

#include <list>
#include <map>

#include "changes.hpp"
#include "paths.hpp"
#include "schedule.hpp"

namespace gale::file {
namespace {

using namespace std::chrono_literals;

constexpr Duration scan_interval = 1s;
/// How long a file that lost its name must be silent to be over. Its writer may still have it open.
constexpr Duration renamed_grace = 5min;
/// The same where waiting has a cost: a last line is held back, or a deleted file's space.
constexpr Duration short_grace = 5s;

class Follow final : public Schedule {
 public:
  Follow(const Context& context, Reading& reading)
      : task_(context.task()),
        reading_(reading),
        pattern_(context.option<std::string>("path")),
        index_(context.task_index()),
        tasks_(context.task_count()) {
    scan();
    if (index_ == 0 && find_files(pattern_).empty()) task_.log(GALE_INFO, "waiting for '" + pattern_ + "'");
  }
  ~Follow() override { Follow::stop(); }

  void poll() override {
    if (stopped_) return;
    const Changes::Heard heard = changes_.take();
    for (Followed& file : files_) file.unread = file.unread || heard.written.contains(file.watch);
    if (heard.names_changed || task_.now() >= next_scan_) scan();
    task_.wake_at(next_scan_);
  }

  Turn take_turn() override {
    // What was written before a rotation comes before what was written after it.
    auto file = std::ranges::find_if(files_, [](const Followed& f) { return f.unread && f.renamed; });
    if (file == files_.end()) file = std::ranges::find_if(files_, &Followed::unread);
    if (file == files_.end()) return {Next::waiting};

    const FileReader::Fill fill = file->reader->fill();
    if (fill == FileReader::Fill::progress) {
      file->active = true;
      if (!file->renamed) files_.splice(files_.end(), files_, file);  // the others have their turn
      return {Next::more, file->reader.get()};
    }
    // A damaged file stays known, or it would be read over and over.
    if (fill == FileReader::Fill::dry || (file->matches && !file->reader->was_rewritten())) {
      file->unread = false;
    } else {
      if (file->matches)
        task_.log(GALE_INFO, "'" + file->path + "' was truncated: reading it from the start");
      changes_.forget(file->watch);
      files_.erase(file);
      scan();
    }
    return {Next::more};
  }

  void start() override {
    stopped_ = false;
    if (changes_.descriptor()) task_.watch(changes_.descriptor().get(), POLLIN);
  }
  void stop() override {
    if (!std::exchange(stopped_, true) && changes_.descriptor()) task_.unwatch(changes_.descriptor().get());
  }

 private:
  /// Size and time of change, which a scan compares.
  using Version = std::array<std::int64_t, 3>;

  struct Followed {
    std::string path;
    Identity identity;
    int watch;
    std::unique_ptr<FileReader> reader;
    Time last_active;
    Version version{};
    bool unread = true;   // may have bytes to read
    bool active = false;  // had some since the last scan
    bool matches = true;
    bool renamed = false;
  };

  void scan() {
    const Time now = task_.now();
    next_scan_ = now + scan_interval;
    changes_.watch_folder(folder_of(pattern_));
    std::map<Identity, Followed*> known;
    for (Followed& file : files_) {
      known[file.identity] = &file;
      file.matches = false;
    }
    for (const Found& found : find_files(pattern_)) {
      if (!S_ISREG(found.status.st_mode) || !is_mine(found.status)) continue;
      Followed*& file = known[identity_of(found.status)];
      if (file == nullptr) file = open(found, now);
      if (file == nullptr) continue;
      file->renamed = file->renamed || file->path != found.path;
      file->matches = true;
      const Version version{found.status.st_size, found.status.st_mtim.tv_sec, found.status.st_mtim.tv_nsec};
      if (std::exchange(file->version, version) != version) file->unread = true;
    }
    for (Followed& file : files_) age(file, now);
  }

  /// Goes by the inode, so that a file stays with its task when it is renamed.
  [[nodiscard]] bool is_mine(const Status& status) const {
    return is_glob(pattern_) ? Share::of(status.st_ino, index_, tasks_).rank == 0 : index_ == 0;
  }

  Followed* open(const Found& found, Time now) {
    Descriptor file(::open(found.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file) {
      const std::string warning =
          "cannot read '" + found.path + "' yet: " + std::generic_category().message(errno);
      if (warned_.insert(found.path).second) task_.log(GALE_WARNING, warning);
      return nullptr;
    }
    warned_.erase(found.path);
    const Identity identity = identity_of(file.status());
    if (identity != identity_of(found.status)) return nullptr;  // replaced just now: the next scan has it
    changes_.watch_folder(folder_of(found.path));
    const int watch = changes_.watch_file(file);
    auto reader =
        std::make_unique<FileReader>(reading_, found.path, std::move(file), FileReader::Kind::followed_file);
    return &files_.emplace_back(Followed{found.path, identity, watch, std::move(reader), now});
  }

  static void age(Followed& file, Time now) {
    const bool just_renamed = !file.matches && !std::exchange(file.renamed, true);
    if (std::exchange(file.active, false) || just_renamed) file.last_active = now;
    if (file.matches) return;
    file.unread = true;
    const bool costly = file.reader->within_line() || file.reader->descriptor().status().st_nlink == 0;
    if (now - file.last_active >= (costly ? short_grace : renamed_grace)) file.reader->stop_following();
  }

  Task task_;
  Reading& reading_;
  std::string pattern_;
  std::uint32_t index_;
  std::uint32_t tasks_;
  Changes changes_;
  std::list<Followed> files_;
  std::set<std::string> warned_;
  Time next_scan_;
  bool stopped_ = true;
};

}  // namespace

std::unique_ptr<Schedule> follow(const Context& context, Reading& reading) {
  return std::make_unique<Follow>(context, reading);
}

}  // namespace gale::file
