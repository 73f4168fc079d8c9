#include "delphes/btag_choice.hpp"

namespace toptag {

BTagSource choose_btag(const BTagSource& asked, const Contents&) {
  return {asked.branch == BTagSource::any_branch ? "Jet" : asked.branch,
          asked.bit == BTagSource::any_bit ? 0 : asked.bit, asked.is_open()};
}

BTagSource choose_btag(const BTagSource& asked, const DelphesFile& file) {
  return choose_btag(asked, file.contents());
}

}  // namespace toptag
