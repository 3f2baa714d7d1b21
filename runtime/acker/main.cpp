// gale-acker: the process that tracks the trees of one worker's spouts.
#include "acker/role.hpp"
#include "checkpoint/own_keeping.hpp"

int main(int argc, char** argv) {
  return gale::transport::run_node(argc, argv, [](const auto& assignment, gale::transport::Node& node) {
    const gale::SteadyClock clock;
    gale::checkpoint::OwnKeeping keeping(assignment);
    gale::acker::AckerRole role(
        {node.layout(), clock, node.outlet(), keeping.get(), [&node] { node.doorbell().ring(); }},
        assignment.node);
    node.serve(role);
  });
}
