#include "output_extent.hpp"

#include "digest.hpp"
#include "ledger.hpp"
#include "paths.hpp"

namespace gale::file {

OutputExtent::OutputExtent(const Context& context) : path_(context.option<std::string>("path")) {
  const std::string name = "/extent-" + std::to_string(digest(context.component()));
  const std::string folder(context.run_folder());
  file_ = Descriptor(::open((folder + name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file_) throw_errno("cannot create a file in '" + folder + "'");

  const Lock lock(file_, Lock::Wait::yes);
  if (::mkdir((std::string(context.facts()["scratch"].text()) + name).c_str(), S_IRWXU) != 0) return;
  std::uint64_t earlier = 0;
  file_.read_at(0, sizeof earlier).copy(reinterpret_cast<char*>(&earlier), sizeof earlier);
  const std::string shown = path_ == "-" ? "standard output" : "'" + path_ + "'";
  const std::string way_out = "; --fresh writes it all again";
  if (is_stream() && earlier > 0) {
    context.task().log(GALE_WARNING, "this run's earlier output is not repeated on " + shown + way_out);
  } else if (size() < earlier) {
    context.task().log(GALE_WARNING, shown +
                                         " is gone or shorter than this run left it, so the earlier output "
                                         "is not in it" +
                                         way_out);
  }
}

void OutputExtent::note() {
  const std::uint64_t extent = is_stream() ? 1 : size();
  // Only a warning depends on it, so a full disk is no reason to stop.
  if (extent != noted_ && file_.write_at(0, {reinterpret_cast<const char*>(&extent), sizeof extent}))
    noted_ = extent;
}

bool OutputExtent::is_stream() const {
  Status status{};
  return named_descriptor(path_, STDOUT_FILENO) ||
         (::stat(path_.c_str(), &status) == 0 && S_ISFIFO(status.st_mode));
}

std::uint64_t OutputExtent::size() const {
  Status status{};
  return ::stat(path_.c_str(), &status) == 0 ? status.st_size : 0;
}

}  // namespace gale::file
