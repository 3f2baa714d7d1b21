// The `file` spout: a tuple for each record of some files, or of standard input.
#include <stdexcept>

#include "components.hpp"
#include "decoders.hpp"
#include "paths.hpp"
#include "schedule.hpp"

namespace gale::file {
namespace {

class FileSpout : public Spout {
 public:
  static void describe(Description& d) {
    d.summary("Reads lines, JSON lines or CSV from files, gzipped or not, or from standard input.")
        .output({"line"});
    d.position("bookmarks");
    d.required<std::string>("path", "A file, a glob, or - for standard input.");
    kit::RecordFormat::describe(d);
    d.option<std::string>("encoding", "UTF-8", "Any that iconv knows. A byte order mark overrides it.");
    d.option<bool>("follow", false, "Never finish: wait for more lines and new files, through rotation.");
    d.option<bool>("metadata", false, "Add the fields `file` and `offset`.");
  }

  static void plan(const Context& c, Shape& shape) {
    const auto path = c.option<std::string>("path");
    if (path.empty()) throw std::invalid_argument("`path` is empty");
    if (named_descriptor(path, STDIN_FILENO)) {
      shape.cannot_rewind((path == "-" ? "standard input" : path) + " can be read only once");
    }
    check_encoding(c.option<std::string>("encoding"));
    Names fields = kit::RecordFormat::of(c).names();
    for (const std::string& added : c.option<bool>("metadata") ? Names{"file", "offset"} : Names{}) {
      if (std::ranges::find(fields, added) != fields.end()) {
        throw std::invalid_argument("`metadata` adds the field '" + added + "', which `fields` names too");
      }
      fields.push_back(added);
    }
    shape.output(fields);
  }

  explicit FileSpout(const Context& c)
      : reading_{kit::RecordFormat::of(c), c.option<std::string>("encoding"), c.option<bool>("metadata")},
        format_(c, follows_files(c)),
        schedule_((follows_files(c) ? follow : read_once)(c, reading_, format_.read(saved_positions(c)))) {}

  Next next(SpoutOutput& out) {
    if (reader_ != nullptr && reader_->emit_next(out)) return Next::more;
    reader_ = nullptr;
    const Schedule::Turn turn = schedule_->take_turn();
    reader_ = turn.reader;
    return turn.next;
  }

  void poll(SpoutOutput& /*out*/) { schedule_->poll(); }
  void activate() { schedule_->start(); }
  void deactivate() { schedule_->stop(); }
  Data source(Id id) { return reading_.places.source(id); }

  Data position() {
    reading_.places.position_taken();
    return format_.write(schedule_->bookmarks());
  }
  void committed() {
    reading_.places.committed();
    schedule_->committed();
  }

 private:
  /// A pipe makes its reader wait as it is, and a folder is a mistake to report.
  static bool follows_files(const Context& c) {
    const auto path = c.option<std::string>("path");
    Status status{};
    return c.option<bool>("follow") && !named_descriptor(path, STDIN_FILENO) &&
           (::stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode));
  }

  Reading reading_;
  PositionFormat format_;
  std::unique_ptr<Schedule> schedule_;
  FileReader* reader_ = nullptr;
};

}  // namespace

gale_component spout_component() { return spout<FileSpout>("file"); }

}  // namespace gale::file
