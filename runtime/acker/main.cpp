// gale-acker: the process that tracks the trees of one worker's spouts.
#include <optional>

#include "acker/acker.hpp"
#include "transport/node.hpp"

namespace gale::acker {
namespace {

class AckerRole final : public transport::Role {
 public:
  explicit AckerRole(transport::Node& node) : node_(node) {}

  void deliver(std::uint32_t /*executor*/, wire::Frame frame) override {
    if (acker_) acker_->deliver(frame);
  }
  void follow(const std::shared_ptr<const control::Directive>& directive) override {
    if (std::exchange(incarnation_, directive->incarnation) != directive->incarnation) {
      acker_.emplace(node_.layout(), incarnation_, node_.outlet());
    }
  }
  Time step(control::NodeState& /*state*/) override {
    if (acker_) acker_->flush();
    return never;
  }

 private:
  transport::Node& node_;
  std::uint32_t incarnation_ = 0;
  std::optional<Acker> acker_;
};

}  // namespace
}  // namespace gale::acker

int main(int argc, char** argv) {
  return gale::transport::run_node(argc, argv, [](const auto& /*assignment*/, gale::transport::Node& node) {
    gale::acker::AckerRole role(node);
    node.serve(role);
  });
}
