// The `file` bolt: appends a record for each tuple to a file or to standard output.
#include <sys/sysmacros.h>

#include <gale/bolt.hpp>
#include <gale/kit/record_writer.hpp>
#include <stdexcept>

#include "components.hpp"
#include "output_extent.hpp"
#include "paths.hpp"
#include "publisher.hpp"

namespace gale::file {
namespace {

std::vector<Names> fields_of_inputs(const Context& c) {
  std::vector<Names> all;
  for (Input& input : c.inputs()) all.push_back(std::move(input.fields));
  return all;
}

bool has_subscribers(const Context& c) {
  const Values streams = c.facts()["streams"].items();
  return !streams.empty() && streams.front()["targets"].size > 0;
}

bool is_terminal(const std::string& path) {
  const Descriptor device(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  return ::isatty(device.get()) != 0;
}

/// Devices like /dev/null keep nothing, so nothing can repeat in them.
void require_file(const std::string& path, const Status& status) {
  constexpr unsigned memory_devices = 1;
  if (S_ISFIFO(status.st_mode) || S_ISBLK(status.st_mode) ||
      (S_ISCHR(status.st_mode) && major(status.st_rdev) != memory_devices)) {
    throw std::invalid_argument("'" + path +
                                "' is a pipe or a device, where a crash can repeat records; "
                                "exactly-once needs a regular file");
  }
}

std::unique_ptr<Sink> open_sink(Destination to, const Context& c) {
  Descriptor inherited;
  Status status{};
  if (const auto fd = named_descriptor(to.path, STDOUT_FILENO)) {
    inherited = Descriptor(::fcntl(*fd, F_DUPFD_CLOEXEC, 0));
    if (!inherited) throw_errno("cannot write to '" + to.path + "'");
    status = inherited.status();
  } else {
    ::stat(to.path.c_str(), &status);  // what is not there becomes a regular file
  }
  if (c.config("topology.guarantee") == "exactly-once") require_file(to.path, status);
  const bool terminal =
      S_ISCHR(status.st_mode) && (inherited ? ::isatty(inherited.get()) != 0 : is_terminal(to.path));
  if (terminal || S_ISFIFO(status.st_mode) || (inherited && S_ISSOCK(status.st_mode))) {
    return stream_sink(std::move(to), std::move(inherited), status, c.task());
  }
  return file_sink(std::move(to), std::move(inherited), c.task());
}

std::string output_path(const Context& context) {
  auto path = context.option<std::string>("path");
  if (context.is_on_cluster()) require_shared_path(path, "write");
  return path;
}

class FileBolt : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary("Appends each tuple to a file or to standard output, and then passes it on.")
        .accumulates(false)
        .commits();
    d.required<std::string>("path", "A file, or - for standard output. Missing folders are created.");
    d.option<std::string>("format", "jsonl", "How records are written.").choices({"jsonl", "csv", "lines"});
    d.option<bool>("escape_formulas", true,
                   "Put an apostrophe before CSV text that a spreadsheet would run.");
  }

  static void plan(const Context& c, Shape& shape) {
    const auto path = c.option<std::string>("path");
    if (path.empty()) throw std::invalid_argument("`path` is empty");
    if (named_descriptor(path, STDOUT_FILENO)) {
      shape.cannot_commit("a crash while it writes to " + (path == "-" ? "standard output" : path) +
                          " can repeat records");
    }
    const std::vector<Names> inputs = fields_of_inputs(c);
    if (!inputs.empty() && std::ranges::count(inputs, inputs.front()) == std::ssize(inputs)) {
      shape.output(inputs.front());
    }
  }

  explicit FileBolt(const Context& c)
      : task_(c.task()),
        syntax_(kit::syntax_named(c.option<std::string>("format"))),
        writer_(syntax_, fields_of_inputs(c), c.option<bool>("escape_formulas")),
        sink_(open_sink({output_path(c), syntax_, writer_.header(), std::string(c.facts()["scratch"].text())},
                        c)),
        staging_(c),
        passes_on_(has_subscribers(c)),
        holds_(passes_on_ || sink_->may_wait()) {
    if (c.is_resumable()) {
      extent_.emplace(c);
      publisher_.emplace(c, *sink_);
    }
    // Writing nothing creates the file, repairs it and sees to its header.
    try {
      if (!publisher_ || !publisher_->is_interrupted()) waiting_ = !sink_->write({}, {});
    } catch (const Unavailable& outage) {
      task_.log(GALE_WARNING, outage.what());
    }
  }

  [[nodiscard]] bool ready() const { return !waiting_; }

  void execute(const Tuple& in, Output& out) {
    if (staging_.is_on()) {
      writer_.append(staging_.bytes(), in.input(), in.values());
      if (passes_on_) out.emit_values(in.values());
      return;
    }
    writer_.append(records_, in.input(), in.values());
    if (!holds_) return;
    ends_.push_back(records_.size());
    // Waiting for a slow reader is queueing, and never times out.
    held_.push_back(in.hold_queued());
    if (passes_on_) copies_.emplace_back(Value::list(in.values()));
  }

  void end_batch() {
    if (waiting_ || records_.empty()) return;
    if (!passes_on_) {
      write(nullptr);
      return;
    }
    // Passing on needs an Output, which `poll` has.
    waiting_ = true;
    task_.wake();
  }

  void poll(Output& out) {
    if (waiting_) write(&out);
  }

  void checkpoint(Output& /*out*/) {
    sink_->sync_for_checkpoint();
    if (std::exchange(wrote_, false) && extent_) extent_->note();
  }

  bool commit(const Commit& commit) {
    if (!publisher_ || !extent_) throw Fatal("there is output to publish, but the run takes no checkpoints");
    waiting_ = false;  // this sees to the header too
    const bool done = publisher_->publish(commit);
    if (!commit.bytes.empty()) extent_->note();
    return done;
  }

  void finish(Output& /*out*/) { sink_->sync(); }
  void stop(Output& /*out*/) { sink_->sync(); }

 private:
  void write(Output* out) {
    try {
      waiting_ = !sink_->write(records_, ends_);
    } catch (const Unavailable& outage) {
      for (Held& input : held_) input.unavailable(outage.what());
      drop_batch();
      if (holds_) return;
      throw;
    }
    if (waiting_) return;
    wrote_ = wrote_ || !records_.empty();
    for (std::size_t i = 0; i < held_.size(); ++i) {
      if (out != nullptr && passes_on_) out->anchored(held_[i]).emit_values(copies_[i].items());
      held_[i].ack();
    }
    drop_batch();
  }

  void drop_batch() {
    records_.clear();
    ends_.clear();
    held_.clear();
    copies_.clear();
    waiting_ = false;
  }

  Task task_;
  kit::Syntax syntax_;
  kit::RecordWriter writer_;
  std::unique_ptr<Sink> sink_;
  Staging staging_;
  std::optional<Publisher> publisher_;
  std::optional<OutputExtent> extent_;
  bool wrote_ = false;  // since the last checkpoint
  bool passes_on_;
  bool holds_;  // inputs may be settled after their batch has ended
  bool waiting_ = false;
  // The batch in hand.
  std::string records_;
  std::vector<std::size_t> ends_;
  std::vector<Held> held_;
  std::vector<Data> copies_;
};

}  // namespace

gale_component bolt_component() { return bolt<FileBolt>("file"); }

}  // namespace gale::file
