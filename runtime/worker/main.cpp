// gale-worker: the process that runs plugins.
#include <cstdio>
#include <string_view>

#include "base/log.hpp"
#include "plugin/inspector.hpp"
#include "transport/node.hpp"
#include "worker/worker.hpp"

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "--inspect") return gale::plugin::serve_inspection();
  return gale::transport::run_node(argc, argv, [](const auto& assignment, gale::transport::Node& node) {
    // What a plugin prints is then out, in whole lines, before its input is acked.
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    gale::worker::Worker worker(assignment, node);
    try {
      node.serve(worker);
    } catch (const std::exception& error) {
      // Unwinding would wait for the executors' threads.
      gale::log::error("{}: {}", node.layout().node_name(assignment.node), error.what());
      std::_Exit(1);
    }
  });
}
