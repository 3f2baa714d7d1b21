#include <list>

#include "digest.hpp"
#include "paths.hpp"
#include "schedule.hpp"
#include "sources.hpp"
#include "spool.hpp"

namespace gale::file {
namespace {

class ReadOnce final : public Schedule {
 public:
  ReadOnce(const Context& context, Reading& reading, const Saved& saved)
      : task_(context.task()),
        reading_(reading),
        follow_(context.option<bool>("follow")),
        resumable_(context.is_resumable()),
        unopened_(task_) {
    for (Source& source : find_sources(context, saved)) admit(context, std::move(source));
    if (waiting_.empty()) unopened_.reset();
  }
  ~ReadOnce() override { ReadOnce::stop(); }

  Turn take_turn() override {
    stop();
    if (waiting_.empty()) return {Next::finished};
    if (!reader_) open(waiting_.front());
    const FileReader::Fill fill = reader_->fill();
    if (fill == FileReader::Fill::ended && !go_on_in_spool(waiting_.front())) close();
    if (fill != FileReader::Fill::dry) return {Next::more, reader_.get()};
    const Spooling* spooling = waiting_.front().spooling;
    if (const auto time = spooling != nullptr ? spooling->spool.doubts_end_until() : std::nullopt) {
      task_.wake_at(*time);
    } else {
      task_.watch(descriptor().get(), POLLIN);
      watching_ = true;
    }
    return {Next::waiting};
  }

  void stop() override {
    if (std::exchange(watching_, false)) task_.unwatch(descriptor().get());
  }

  std::vector<Data> bookmarks() override {
    if (reader_) note_progress(waiting_.front());
    if (partition_) partition_->set_caught_up(watching_);
    for (Spooling& spooling : spoolings_) {
      if (spooling.needless) spooling.spool.position_taken(spooling.input, *spooling.needless);
    }
    std::vector<Data> all = done_;
    for (const Part& part : waiting_) {
      if (part.bookmark) all.push_back(part.bookmark->to_data());
    }
    return all;
  }

  void committed() override {
    for (Spooling& spooling : spoolings_) spooling.spool.committed();
  }

 private:
  struct Spooling {
    Spool spool;
    std::uint64_t input;
    std::optional<Spool::Range> needless;  // once it has been opened
  };

  /// This task's part of an input.
  struct Part : Source {
    Share share;
    bool is_stream = false;
    Spooling* spooling = nullptr;
  };

  void admit(const Context& context, Source source) {
    const Found& file = source.found;
    const bool inherited = named_descriptor(file.path, STDIN_FILENO).has_value();
    if (inherited && context.is_on_cluster()) throw std::invalid_argument("a cluster has no standard input");
    Share share =
        inherited ? Share{} : Share::of(digest(file.path), context.task_index(), context.task_count());
    // Tasks on several hosts may not all have seen a file that has just come to match.
    if (context.is_on_cluster() && is_glob(context.option<std::string>("path"))) {
      if (share.rank != 0) return;
      share = {};
    }
    const bool was_stream = source.bookmark && source.bookmark->kind == Bookmark::Kind::stream;
    const bool is_stream = !S_ISREG(file.status.st_mode) || was_stream || (inherited && !resumable_);
    if (inherited && context.task_index() != 0) return;
    if (share.rank != 0 && (is_stream || std::cmp_greater_equal(share.next_own(0), file.status.st_size)))
      return;
    if (!is_stream && source.bookmark && source.bookmark->is_finished() &&
        std::cmp_equal(source.bookmark->print.size, file.status.st_size)) {
      source.bookmark->path = file.path;
      done_.push_back(source.bookmark->to_data());
      return;
    }
    Spooling* spooling = is_stream ? prepare_stream(context, source, inherited) : nullptr;
    waiting_.push_back({std::move(source), is_stream ? Share{} : share, is_stream, spooling});
  }

  /// Returns null if the run takes no checkpoints.
  Spooling* prepare_stream(const Context& context, const Source& source, bool inherited) {
    const std::string& path = source.found.path;
    const std::string name = "/input-" + std::to_string(digest(path, digest(context.component())));
    const std::string visit = std::string(context.facts()["scratch"].text()) + name;
    if (resumable_) {
      std::optional<Spool::Place> saved;
      if (source.bookmark) saved = {source.bookmark->inode, source.bookmark->print.size};
      return &spoolings_.emplace_back(
          Spooling{Spool({path, std::string(context.run_folder()) + name, visit, saved}, task_),
                   saved ? saved->input : 0});
    }
    // A plan cannot tell that a path is a named pipe, so Gale restarts this task as if it could rewind.
    if (!inherited && S_ISFIFO(source.found.status.st_mode) &&
        context.facts()["guarantee"] != "at-most-once" && ::mkdir(visit.c_str(), S_IRWXU) != 0 &&
        errno == EEXIST) {
      throw Fatal("input was lost with a worker, and the pipe '" + path + "' can be read only once");
    }
    return nullptr;
  }

  void open(Part& part) {
    const std::string& path = part.found.path;
    const bool named_pipe = S_ISFIFO(part.found.status.st_mode) && !named_descriptor(path, STDIN_FILENO);
    // A named pipe that its reader also holds open for writing outlasts each of its writers.
    Descriptor input = open_source(path, follow_ && named_pipe ? O_RDWR : O_RDONLY);
    std::unique_ptr<RawBytes> bytes;
    if (part.spooling != nullptr) {
      if (named_pipe && part.spooling->spool.was_interrupted()) rejoin(part.spooling->spool, input, path);
      bytes = std::make_unique<SpooledBytes>(std::move(input), part.spooling->spool, part.spooling->input);
    } else if (part.is_stream) {
      bytes = std::make_unique<StreamBytes>(std::move(input));
    } else {
      bytes = std::make_unique<FileBytes>(std::move(input), false);
    }
    if (!part.bookmark) part.bookmark.emplace();
    part.bookmark->path = path;
    part.bookmark->kind = part.is_stream ? Bookmark::Kind::stream : Bookmark::Kind::file;
    reader_ =
        std::make_unique<FileReader>(reading_, path, std::move(bytes), part.share, part.bookmark->progress);
    if (resumable_ && !part.is_stream) take_print(*part.bookmark);
    partition_.emplace(task_).select();
    if (waiting_.size() == 1) unopened_.reset();
  }

  /// What a later pipe gave is read as a file of its own. False if there is none.
  bool go_on_in_spool(Part& part) {
    Spooling* spooling = part.spooling;
    if (spooling == nullptr || !spooling->spool.has(spooling->input + 1)) return false;
    part.bookmark = {part.found.path, Bookmark::Kind::stream, ++spooling->input};
    // A named pipe must stay open meanwhile.
    auto bytes =
        std::make_unique<SpooledBytes>(open_source(descriptor().alias()), spooling->spool, spooling->input);
    reader_ = std::make_unique<FileReader>(reading_, part.found.path, std::move(bytes));
    return true;
  }

  /// Nothing holds a named pipe open while its reader restarts, and a write then ends the writer.
  void rejoin(Spool& spool, const Descriptor& pipe, const std::string& path) const {
    if (!spool.pull(pipe)) {
      throw Fatal("the writer of the pipe '" + path +
                  "' left while its reader was restarted, so input may be lost");
    }
    task_.log(GALE_WARNING,
              "the pipe '" + path + "' had no reader for a moment; a write to it then has failed");
  }

  void take_print(Bookmark& bookmark) const {
    const Status status = descriptor().status();
    bookmark.inode = status.st_ino;
    bookmark.modified = modified_at(status);
    bookmark.print = Fingerprint::of(descriptor(), status.st_size);
    bookmark.length = Progress::unknown;
  }

  void note_progress(Part& part) {
    if (!part.bookmark) return;
    Bookmark& bookmark = *part.bookmark;
    const bool plain_file = !part.is_stream && reader_->bytes().is_plain();
    if (!part.is_stream && descriptor().size() > bookmark.print.size && bookmark.print.fits(descriptor()) &&
        reader_->bytes().raw().offset() > bookmark.print.size) {
      take_print(bookmark);  // it has grown
    }
    bookmark.progress = reader_->progress();
    bookmark.length = plain_file ? bookmark.print.size : reader_->length();
    if (part.spooling == nullptr) return;
    part.spooling->needless = reader_->needless();
    bookmark.print.size = std::max(bookmark.print.size, reader_->raw_bytes_taken());
  }

  void close() {
    if (Part& part = waiting_.front(); resumable_ && part.bookmark) {
      note_progress(part);
      if (!part.is_stream) part.bookmark->progress.entrances.clear();  // large, and seldom needed again
      done_.push_back(part.bookmark->to_data());
    }
    waiting_.pop_front();
    reader_.reset();
    partition_.reset();
  }

  [[nodiscard]] const Descriptor& descriptor() const { return reader_->bytes().raw().descriptor(); }

  Task task_;
  Reading& reading_;
  bool follow_;
  bool resumable_;
  std::optional<Partition> unopened_;   // the files to come may have any times
  std::optional<Partition> partition_;  // the one being read
  std::list<Spooling> spoolings_;
  std::vector<Data> done_;
  std::deque<Part> waiting_;  // the first is being read
  std::unique_ptr<FileReader> reader_;
  bool watching_ = false;
};

}  // namespace

std::unique_ptr<Schedule> read_once(const Context& context, Reading& reading, const Saved& saved) {
  return std::make_unique<ReadOnce>(context, reading, saved);
}

}  // namespace gale::file
