#include <fcntl.h>
#include <poll.h>

#include <list>
#include <map>

#include "changes.hpp"
#include "paths.hpp"
#include "rotation.hpp"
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
  Follow(const Context& context, Reading& reading, const Saved& saved)
      : task_(context.task()),
        reading_(reading),
        pattern_(context.option<std::string>("path")),
        index_(context.task_index()),
        tasks_(context.task_count()) {
    if (context.is_on_cluster()) require_shared_path(pattern_, "follow");
    for (Refound& file :
         refind(saved, pattern_, task_, [this](std::uint64_t inode) { return is_mine(inode); })) {
      if (open(file.found, std::move(file.bookmark), task_.now()) == nullptr) {
        throw Fatal("cannot go on reading '" + file.found.path + "'");
      }
    }
    scan();
    announces_files_ = context.is_resumable();
    if (index_ == 0 && !found_any_) task_.log(GALE_INFO, "waiting for '" + pattern_ + "'");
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

    file->moved_on = true;
    const FileReader::Fill fill = file->reader->fill();
    if (fill == FileReader::Fill::progress) {
      file->active = true;
      file->partition.select();
      if (!file->renamed) files_.splice(files_.end(), files_, file);  // the others have their turn
      return {Next::more, file->reader.get()};
    }
    // A damaged file stays known, or it would be read over and over.
    if (fill == FileReader::Fill::dry || (file->matches && !file->bytes->was_rewritten())) {
      file->unread = false;
    } else {
      if (file->matches)
        task_.log(GALE_INFO, "'" + file->bookmark.path + "' was truncated: reading it from the start");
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

  std::vector<Data> bookmarks() override {
    std::vector<Data> all;
    // A file that is yet to appear is like an empty one, and one that cannot be read is never idle.
    if (warned_.empty() && (index_ != 0 || found_any_))
      missing_.reset();
    else if (!missing_)
      missing_.emplace(task_);
    if (missing_) missing_->set_caught_up(warned_.empty());
    for (Followed& file : files_) {
      file.partition.set_caught_up(!file.unread);
      if (file.moved_on && !note_progress(file)) continue;
      file.bookmark.kind = file.renamed ? Bookmark::Kind::renamed_file : Bookmark::Kind::file;
      all.push_back(file.bookmark.to_data());
    }
    return all;
  }

 private:
  /// Size and time of change, which a scan compares.
  using Version = std::array<std::int64_t, 3>;

  struct Followed {
    Bookmark bookmark;
    Identity identity;
    int watch;
    std::unique_ptr<FileReader> reader;
    FileBytes* bytes;  // the reader's
    Time last_active;
    Partition partition;
    Version version{};
    bool unread = true;   // may have bytes to read
    bool active = false;  // had some since the last scan
    bool matches = true;
    bool renamed = false;
    bool moved_on = true;  // since the bookmark was made
  };

  /// False if the file no longer holds what was read, and so counts as a new one.
  static bool note_progress(Followed& file) {
    Bookmark& bookmark = file.bookmark;
    const Descriptor& descriptor = file.bytes->descriptor();
    if (file.bytes->offset() > bookmark.print.size) {
      bookmark.print = Fingerprint::of(descriptor, file.bytes->offset());
      bookmark.modified = modified_at(descriptor.status());
    }
    if (file.bytes->was_rewritten()) return false;
    bookmark.progress = file.reader->progress();
    const std::uint64_t size = descriptor.size();
    bookmark.length = size - std::min(size, file.reader->raw_bytes_taken());
    file.moved_on = file.unread;
    return true;
  }

  void scan() {
    const Time now = task_.now();
    next_scan_ = now + scan_interval;
    changes_.watch_folder(folder_of(pattern_));
    std::map<Identity, Followed*> known;
    std::map<std::string_view, std::vector<std::uint64_t>> inodes_by_name;
    for (Followed& file : files_) {
      known[file.identity] = &file;
      inodes_by_name[file.bookmark.path].push_back(file.identity.second);
      file.matches = false;
    }
    const auto all = find_files(pattern_);
    found_any_ = !all.empty();
    std::erase_if(warned_,
                  [&](const std::string& path) { return std::ranges::count(all, path, &Found::path) == 0; });
    for (const Found& found : all) {
      if (!S_ISREG(found.status.st_mode) || !is_mine(found.status.st_ino)) continue;
      Followed*& file = known[identity_of(found.status)];
      if (const auto earlier = inodes_by_name.find(found.path);
          file == nullptr && earlier != inodes_by_name.end()) {
        open_missed(found.path, earlier->second, known, now);
      }
      if (file == nullptr) file = open(found, {found.path}, now);
      if (file == nullptr) continue;
      file->renamed = file->renamed || file->bookmark.path != found.path;
      file->matches = true;
      const Version version{found.status.st_size, found.status.st_mtim.tv_sec, found.status.st_mtim.tv_nsec};
      if (std::exchange(file->version, version) != version) file->unread = true;
    }
    for (Followed& file : files_) age(file, now);
  }

  /// A name may have been rotated more than once since the last scan, as during a long outage downstream.
  void open_missed(const std::string& name, const std::vector<std::uint64_t>& earlier,
                   std::map<Identity, Followed*>& known, Time now) {
    if (is_glob(pattern_) && tasks_ > 1) return;  // another task may have seen them
    for (const Found& missed : rotated_since(name, earlier)) {
      Followed*& file = known[identity_of(missed.status)];
      if (file != nullptr) continue;
      file = open(missed, {name}, now);
      if (file != nullptr) file->matches = false;
    }
  }

  /// Goes by the inode, so that a file stays with its task when it is renamed.
  [[nodiscard]] bool is_mine(std::uint64_t inode) const {
    return is_glob(pattern_) ? Share::of(inode, index_, tasks_).rank == 0 : index_ == 0;
  }

  Followed* open(const Found& found, Bookmark bookmark, Time now) {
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
    auto bytes = std::make_unique<FileBytes>(std::move(file), true);
    FileBytes* const kept = bytes.get();
    auto reader =
        std::make_unique<FileReader>(reading_, bookmark.path, std::move(bytes), Share{}, bookmark.progress);
    bookmark.inode = identity.second;
    // Until it is in a checkpoint, a recovery can find the file only by its name.
    if (announces_files_) task_.hurry_checkpoint();
    return &files_.emplace_back(
        Followed{std::move(bookmark), identity, watch, std::move(reader), kept, now, Partition(task_)});
  }

  static void age(Followed& file, Time now) {
    const bool just_renamed = !file.matches && !std::exchange(file.renamed, true);
    if (std::exchange(file.active, false) || just_renamed) file.last_active = now;
    if (file.matches) return;
    file.unread = true;
    const bool costly = file.reader->within_line() || file.bytes->descriptor().status().st_nlink == 0;
    if (now - file.last_active >= (costly ? short_grace : renamed_grace)) file.bytes->stop_following();
  }

  Task task_;
  Reading& reading_;
  std::string pattern_;
  std::uint32_t index_;
  std::uint32_t tasks_;
  Changes changes_;
  std::list<Followed> files_;
  std::set<std::string> warned_;  // those that cannot be read
  bool found_any_ = false;
  std::optional<Partition> missing_{task_};
  Time next_scan_;
  bool stopped_ = true;
  bool announces_files_ = false;
};

}  // namespace

std::unique_ptr<Schedule> follow(const Context& context, Reading& reading, const Saved& saved) {
  return std::make_unique<Follow>(context, reading, saved);
}

}  // namespace gale::file
