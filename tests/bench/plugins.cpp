// The benchmark's own components, on the public SDK.
#include <gale/plugin.hpp>

#include "ads.hpp"
#include "chain.hpp"
#include "checkpoints.hpp"
#include "corpus.hpp"
#include "own_count.hpp"

namespace {

class Drop : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.idempotent(); }
  static void execute(const gale::Tuple& /*in*/, gale::Output& /*out*/) {}
};

}  // namespace

GALE_PLUGIN(gale::spout<bench::Corpus>("corpus"), gale::bolt<bench::OwnCount>("own_count"),
            gale::spout<bench::Records>("records"), gale::spout<bench::Paced>("paced"),
            gale::bolt<bench::Identity>("identity"), gale::bolt<bench::Tally>("tally"),
            gale::bolt<bench::OwnTally>("own_tally"), gale::spout<bench::AdEvents>("ad_events"),
            gale::bolt<bench::Views>("views"), gale::bolt<bench::Campaigns>("campaigns"),
            gale::bolt<bench::WindowCounts>("window_counts"), gale::spout<bench::Keys>("keys"),
            gale::bolt<bench::Slow>("slow"), gale::bolt<Drop>("drop"))
